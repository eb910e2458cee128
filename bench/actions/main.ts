// Counts the heartbeats and queries of one long step and the `sonde run` that watches it, and times a cancel.
// Usage: main.js [SECONDS] [MAIN], where MAIN is the cli/main.js of another build.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pRetry from 'p-retry';
import pWaitFor from 'p-wait-for';
import { Sonde } from '../../client';
import { readSettings } from '../../workers/home/settings';
import { findTemporal } from '../../workers/server/binary';
import { anyFreePort, LOOPBACK } from '../../workers/server/ports';
import { environmentFor, printChecks, SONDE_MAIN, withScratchFolder } from '../rig';

const SECONDS_PER_DAY = 86_400;
const MOST_PER_DAY = 30_000;
const BILLED = ['RecordActivityTaskHeartbeat', 'QueryWorkflow'];
const COUNTED = [...BILLED, 'DescribeWorkflowExecution'];
/** The start of a study makes queries of its own, which a day does not multiply. */
const SETTLING_MS = 5000;

async function main(folder: string, seconds: number, program: string): Promise<void> {
  const port = await anyFreePort();
  const metricsPort = await anyFreePort([port]);
  const address = `${LOOPBACK}:${port}`;
  const flags = ['--headless', `--ip=${LOOPBACK}`, `--port=${port}`, `--metrics-port=${metricsPort}`];
  const env = { ...environmentFor(path.join(folder, 'home')), TEMPORAL_VERSION_CHECK_DISABLED: '1' };
  const binary = await findTemporal(readSettings(), { tell: console.error });
  const server = spawn(binary, ['server', 'start-dev', ...flags], { env, stdio: 'ignore' });
  let run: ChildProcess | undefined;
  try {
    await (await pRetry(() => Sonde.connect({ address }))).close();
    const study = { space: { a: [1, 2] }, budget: 1, run: `echo $$ > '${folder}/pid'; exec sleep ${SECONDS_PER_DAY}` };
    fs.writeFileSync(path.join(folder, 'study.json'), JSON.stringify(study));
    const options = { cwd: folder, env: { ...env, TEMPORAL_ADDRESS: address }, stdio: 'ignore' } as const;
    run = spawn(process.execPath, [program, 'run', 'study.json'], options);
    await pRetry(() => fs.promises.access(path.join(folder, 'pid')), { retries: 120, factor: 1 });
    await sleep(SETTLING_MS);
    const before = await requestCounts(metricsPort);
    await sleep(1000 * seconds);
    const counts = (await requestCounts(metricsPort)).map((count, index) => count - before[index]);
    const perDay = counts.map((count) => Math.round((count * SECONDS_PER_DAY) / seconds));
    for (const [index, name] of COUNTED.entries())
      console.log(`${name}: ${counts[index]} in ${seconds} s, or ${perDay[index]} a day`);
    const pid = Number(fs.readFileSync(path.join(folder, 'pid'), 'utf8'));
    const cancelledAtMs = performance.now();
    await Promise.all([
      stop(run),
      pWaitFor(() => !fs.existsSync(`/proc/${pid}`)).then(() => {
        console.log(`From Ctrl-C to the end of the step: ${((performance.now() - cancelledAtMs) / 1000).toFixed(1)} s`);
      }),
    ]);
    const billed = perDay[0] + perDay[1];
    printChecks([
      [`${billed} heartbeats and queries a day are under ${MOST_PER_DAY}`, billed > 0 && billed < MOST_PER_DAY],
    ]);
  } finally {
    await stop(run);
    await stop(server);
  }
}

/** The server's own count of the calls that reached its frontend. */
async function requestCounts(metricsPort: number): Promise<number[]> {
  const lines = (await (await fetch(`http://${LOOPBACK}:${metricsPort}/metrics`)).text()).split('\n');
  return COUNTED.map((operation) =>
    lines
      .filter((line) => line.startsWith('service_requests{') && line.includes('service_name="frontend"'))
      .filter((line) => line.includes(`operation="${operation}"`))
      .reduce((total, line) => total + Number(line.split(' ').at(-1)), 0),
  );
}

async function stop(child: ChildProcess | undefined): Promise<void> {
  if (child?.exitCode === null && child.signalCode === null)
    await Promise.all([once(child, 'exit'), child.kill('SIGINT')]);
}

const [seconds = '300', program = SONDE_MAIN] = process.argv.slice(2);
void withScratchFolder((folder) => main(folder, Number(seconds), path.resolve(program)));
