import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { table } from '../../cli/terminal/table';
import type { DeploymentResult } from '../../shared/contracts/deployment';
import { mean, sum } from '../../shared/numerics/statistics';
import { formatNumber } from '../../shared/text/quantities';
import { readSettings } from '../../workers/home/settings';
import { openSession, type Session } from '../../workers/session';
import { startWorker } from '../../workers/worker';
import { type Check, environmentFor, printChecks, processesMentioning, withScratchFolder } from '../rig';
import { flakyApplication, PERCENTS, TRIALS, WORKERS } from './application';
import { measureSnapshotSpeed } from './snapshot-speed';

const TASK_QUEUE = 'recovery';

interface Deployed {
  readonly result: DeploymentResult;
  /** Every replica's paths, kinds, modes, links and checksums, as its teardown found them. */
  readonly files: string;
}

function main(): Promise<void> {
  return withScratchFolder(async (folder) => {
    printChecks([...(process.argv.includes('--timing') ? [] : await recover(folder)), await timeSnapshots()]);
  });
}

async function timeSnapshots(): Promise<Check> {
  const { firstMs, unchangedMs, copyMs } = await measureSnapshotSpeed();
  const times = { 'cp -a': copyMs, 'first snapshot': firstMs, 'snapshot, unchanged': unchangedMs };
  const rows = Object.entries(times).map(([what, ms]) => [what, formatNumber(ms), formatNumber(ms / copyMs)]);
  console.log(`${table([['1,000 files, 100 MB', 'ms', 'against cp -a'], ...rows])}\n`);
  return ['a snapshot of an unchanged folder takes under a quarter of the time of cp -a', unchangedMs < copyMs / 4];
}

async function recover(folder: string): Promise<Check[]> {
  const settings = readSettings(environmentFor(path.join(folder, 'home')));
  const session = await openSession(settings, { tell: console.error });
  try {
    const worker = await startWorker(session, { taskQueue: TASK_QUEUE });
    return await deployAll(session, folder).finally(() => worker.stop());
  } finally {
    await session.close();
  }
}

async function deployAll(session: Session, folder: string): Promise<Check[]> {
  const groups: Deployed[][] = [];
  for (const percent of PERCENTS) {
    console.error(`Deploying ${TRIALS.length} times with a failure probability of ${percent / 100}`);
    groups.push(await Promise.all(TRIALS.map((trial) => deploy(session, folder, { percent, trial }, true))));
  }
  const [[clean]] = groups;
  const isClean = ({ result, files }: Deployed): boolean => result.status === 'ok' && files === clean.files;
  const steps = Object.keys(clean.result.attempts).length;
  const rows = groups.map((group, index) => [
    String(PERCENTS[index] / 100),
    `${group.filter(isClean).length} of ${group.length}`,
    formatNumber(mean(group.map(({ result }) => sum(Object.values(result.attempts))))),
    formatNumber(executionsWithRestarts(steps, PERCENTS[index] / 100)),
  ]);
  console.log(`1 + ${WORKERS} replicas, ${steps} steps\n`);
  console.log(
    table([['failure probability', 'same files', 'step executions (mean)', 'restarting (expected)'], ...rows]),
    '\n',
  );

  const unprotected = await deploy(session, folder, { percent: 20, trial: 1 }, false);
  const hostFolders = fs.readdirSync(path.join(session.settings.home, 'hosts'));
  return [
    ['every deployment ends in the same files as a clean one', groups.flat().every(isClean)],
    ['without snapshots the files differ, so the comparison can fail', unprotected.files !== clean.files],
    ['no process is left running', processesMentioning(`MANIFESTS=${folder}`) === 0],
    ['no host or ledger entry is left', hostFolders.length + (await session.store.ledger.list()).length === 0],
  ];
}

async function deploy(
  { client }: Session,
  folder: string,
  configuration: Record<string, number>,
  snapshot: boolean,
): Promise<Deployed> {
  const workflowId = randomUUID();
  const manifests = path.join(folder, workflowId);
  fs.mkdirSync(manifests);
  const args = [{ study: flakyApplication(manifests, snapshot), configuration }];
  const result: DeploymentResult = await client.workflow.execute('deployment', {
    workflowId,
    taskQueue: TASK_QUEUE,
    args,
  });
  const replicas = fs.readdirSync(manifests).sort();
  if (replicas.length !== 1 + WORKERS) throw new Error(`Not every replica listed its files: ${JSON.stringify(result)}`);
  return { result, files: replicas.map((name) => fs.readFileSync(path.join(manifests, name), 'utf8')).join('\n') };
}

/** The mean wait for `steps` successes in a row. It is kind to restarting: no concurrent step is wasted. */
function executionsWithRestarts(steps: number, failureProbability: number): number {
  return failureProbability === 0 ? steps : ((1 - failureProbability) ** -steps - 1) / failureProbability;
}

void main();
