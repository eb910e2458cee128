import { spawn, spawnSync } from 'node:child_process';
import { appendFileSync, existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspectMachine, type WorkerMachine } from '../../../activities/hosts/local/machine';
import { eventually } from '../../support/eventually';
import { outputOf, runOn } from '../../support/hosts';
import { isAlive } from '../../support/processes';
import { localHosts, providerIn } from './fixture';
import { killAtCall, signalThatEnded, startWorker } from './worker-process';

const MACHINES: [string, Partial<WorkerMachine>][] = [
  ['as this machine allows', {}],
  ['without cgroups', { cgroups: {} }],
];

/** Starts `sleep` in a session of its own and with no other open files, prints its id, and exits. */
const daemon = (env: string) => [
  process.execPath,
  '-e',
  `const child = child_process.spawn('/bin/sh', ['-c', 'exec 8<&-; exec sleep 600'], { detached: true, stdio: 'ignore', env: ${env} });
   console.log(String(child.pid));
   child.unref();`,
];

const sizeOf = (file: string) => statSync(file, { throwIfNoEntry: false })?.size ?? 0;

describe.each(MACHINES)("a local host's processes, %s", (_, machine) => {
  const { home, create } = localHosts({ machine });

  test('destroy ends an orphan in its own session, and one that wiped its environment', async () => {
    const { host, provider, request, folder } = await create();
    const inOwnSession = (await runOn(host, daemon('process.env'))).stdout;
    const wiped = await outputOf(host, 'env -i sleep 600 & echo $!');
    expect([isAlive(inOwnSession), isAlive(wiped)]).toEqual([true, true]);
    await provider.destroy(request);
    expect([isAlive(inOwnSession), isAlive(wiped), existsSync(folder)]).toEqual([false, false, false]);
  });

  test("a stranger is left alone: in the same folder, with a recorded id, or another host's", async () => {
    const [{ host, provider, request, folder, work }, neighbour] = [await create(), await create()];
    const neighbours = await outputOf(neighbour.host, 'sleep 600 & echo $!', 'job');
    await outputOf(host, 'true', 'job');
    const stranger = spawn('sleep', ['600'], { cwd: work });
    try {
      const [{ pid, started }] = inspectMachine({}).table.some([Number(stranger.pid)]);
      appendFileSync(join(folder, 'job-job', 'processes'), `${pid}@${started - 1}\n`);
      await provider.destroy(request);
      expect([isAlive(pid), isAlive(neighbours)]).toEqual([true, true]);
    } finally {
      stranger.kill();
    }
  });

  test("a killed worker's job goes on printing, until the next worker stops it", async () => {
    const { request, work } = await create();
    const command = 'echo $$ > pid; while :; do echo out; echo err >&2; echo >> ticks; sleep 0.01; done';
    const worker = startWorker(home, request, `await host.run(${JSON.stringify({ id: 'job', command, env: {} })})`);
    await eventually(() => sizeOf(join(work, 'ticks')) > 0);
    worker.kill('SIGKILL');
    await signalThatEnded(worker);
    const ticks = sizeOf(join(work, 'ticks'));
    await eventually(() => sizeOf(join(work, 'ticks')) > ticks + 5);
    await (await providerIn(home, machine).open(request)).stop('job');
    expect(isAlive(readFileSync(join(work, 'pid'), 'utf8'))).toBe(false);
  });

  test('a worker killed before it has recorded a job leaves nothing of it running', async () => {
    const { request, folder, work } = await create();
    const job = JSON.stringify({ id: 'job', command: 'touch ran', env: {} });
    const worker = startWorker(home, request, `${killAtCall('appendFileSync', 1)} await host.run(${job})`);
    expect(await signalThatEnded(worker)).toBe('SIGKILL');
    // The supervisor's command line names the folder.
    await eventually(() => spawnSync('pgrep', ['-f', folder]).status === 1);
    expect(existsSync(join(work, 'ran'))).toBe(false);
  });

  test('services that a killed worker left paused go on when the host is next opened', async () => {
    const { host, request, work } = await create();
    const ticks = join(work, 'ticks');
    const ticker = { id: 'db', command: '(while :; do echo >> ticks; sleep 0.01; done) & wait', env: {} };
    await host.startService(ticker);
    await eventually(() => sizeOf(ticks) > 0);
    const worker = startWorker(home, request, `${killAtCall('copyFileSync', 1)} await host.snapshot('step')`);
    expect(await signalThatEnded(worker)).toBe('SIGKILL');
    const whilePaused = sizeOf(ticks);
    const neighbour = await create();
    await neighbour.host.startService(ticker);
    await eventually(() => sizeOf(join(neighbour.work, 'ticks')) >= 10);
    expect(sizeOf(ticks)).toBe(whilePaused);
    expect(await (await providerIn(home, machine).open(request)).hasSnapshot('step')).toBe(false);
    await eventually(() => sizeOf(ticks) > whilePaused);
  });

  test('a process gets time to clean up, and one that ignores the request is killed with no parent left', async () => {
    const { host, work } = await create();
    const command = `trap 'echo bye > cleaned; exit' TERM
      env -i /bin/sh -c 'exec 8<&-; trap "" TERM; echo $$ > pid; exec sleep 600' & wait`;
    await host.startService({ id: 'db', command, env: {} });
    await eventually(() => sizeOf(join(work, 'pid')) > 0);
    await host.stop('db');
    expect(existsSync(join(work, 'cleaned'))).toBe(true);
    expect(isAlive(readFileSync(join(work, 'pid'), 'utf8'))).toBe(false);
  });

  test('a script that signals its own process group still gets its output and status through', async () => {
    const { host } = await create();
    const script = `trap '' TERM; kill 0; echo after; exit 3`;
    expect(await runOn(host, script)).toMatchObject({ exitStatus: 3, stdout: 'after\n', stderr: '' });
    expect(await runOn(host, 'kill -9 0')).toMatchObject({ ending: 'exited', exitStatus: 137 });
  });
});

describe.each([
  ['bash', ['bash', '--norc', '-p']],
  ['sh', ['/bin/sh']],
])('a supervisor that runs in %s', (_, shell) => {
  // As on a busy machine, its relays get going only after the script has sent its signal.
  const withLateRelays = `exec ${shell.join(' ')} -c "\${0/'sonde_relay() {'/'sonde_relay() { until [ -e sent ]; do :; done;'}" "$@"`;
  const forScripts = ['/bin/sh', '-c'];
  const { create } = localHosts({
    machine: { shell: { forScripts, forSupervisor: ['bash', '--norc', '-c', withLateRelays] } },
  });

  test('survives a signal to the whole group that comes before its relays have started', async () => {
    const { host } = await create();
    const result = await runOn(host, `trap '' TERM; kill 0; touch sent; echo out; echo err >&2; exit 3`);
    expect(result).toMatchObject({ exitStatus: 3, stdout: 'out\n', stderr: 'err\n' });
  });

  test.each([
    ['HUP', 129],
    ['INT', 130],
    ['TERM', 143],
  ])('does not make its job ignore SIG%s', async (signal, exitStatus) => {
    const { host } = await create();
    expect(await runOn(host, `touch sent; kill -${signal} $$`)).toMatchObject({ exitStatus });
  });
});

describe('after a restart of the machine', () => {
  const { create } = localHosts({ machine: { cgroups: {} } });

  test('a host is lost, and destroying it signals none of the ids that it recorded', async () => {
    const { host, provider, request, folder } = await create();
    const pid = Number(await outputOf(host, 'sleep 600 & echo $!'));
    try {
      const file = join(folder, 'host.json');
      writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), bootId: 'earlier' }));
      await expect(provider.open(request)).rejects.toMatchObject({ name: 'HostLost' });
      await provider.destroy(request);
      expect([isAlive(pid), existsSync(folder)]).toEqual([true, false]);
    } finally {
      process.kill(pid);
    }
  });
});
