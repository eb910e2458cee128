import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { counter } from '../../activities/hosts/counters';
import type { Host } from '../../activities/hosts/host';
import { startRecording } from '../../activities/telemetry/recorder';
import { Secrets } from '../../shared/deployment/secrets';
import type { TelemetrySettings } from '../../shared/study/study';
import type { Trace } from '../../shared/study/trace';
import { localHosts } from '../hosts/local/fixture';
import { eventually } from '../support/eventually';
import { outputOf } from '../support/hosts';
import { isAlive } from '../support/processes';

const { create } = localHosts();

async function record(
  host: Host,
  settings: TelemetrySettings,
  work: () => Promise<unknown>,
  endOf = (): number | undefined => undefined,
) {
  const problems: string[] = [];
  const onProblem = (problem: string) => problems.push(problem);
  const options = {
    name: 'main-1',
    host,
    settings,
    env: { size: '7' },
    secrets: new Secrets(new Map()),
    secretOf: () => undefined,
    onProblem,
  };
  const recording = await startRecording(options);
  await work();
  return { trace: await recording.stop(endOf()), problems };
}

const valuesOf = (trace: Trace | undefined, name: string) => [
  ...(trace?.columns.find((each) => each.name === name)?.values ?? []),
];

test("a trace's processor rates add up to the time that the job used", async () => {
  const { host } = await create();
  const burn = 'while (process.cpuUsage().user + process.cpuUsage().system < 3e5);';
  const { trace } = await record(host, {}, () => outputOf(host, `"${process.execPath}" -e '${burn}'; sleep 0.5`));
  const t = [0, ...(trace?.t ?? [])];
  const seconds = valuesOf(trace, 'cpu_cores').reduce((sum, rate, row) => sum + rate * (t[row + 1] - t[row]), 0);
  expect(seconds).toBeGreaterThan(0.26);
  expect(seconds).toBeLessThan(0.45);
  expect(trace).toMatchObject({
    name: 'main-1',
    columns: expect.arrayContaining([expect.objectContaining({ resource: 'memory' })]),
  });
});

test('a run that is over within one interval has no trace', async () => {
  const { host } = await create();
  expect((await record(host, { intervalMs: 60_000 }, () => outputOf(host, 'true'))).trace).toBeUndefined();
});

test('what was read after a job ended, while the worker did not know yet, is left out', async () => {
  const { host } = await create();
  let [readings, endedAtMs] = [0, 0];
  const readCounters = async () => {
    if (++readings === 3) setImmediate(() => (endedAtMs = performance.now()));
    return [counter('memory_mb', readings)];
  };
  const work = () => eventually(() => readings > 8);
  const { trace } = await record({ ...host, readCounters }, { intervalMs: 20 }, work, () => endedAtMs);
  expect(valuesOf(trace, 'memory_mb')).toEqual([2, 3, 4]);
});

test("the user's command adds columns, and what is no number or has a taken name is reported", async () => {
  const { host } = await create();
  const run = 'echo "queue=$size"; echo bad=3ms; echo cpu_cores=99; echo >> runs';
  const twoRuns = 'touch runs; until [ $(wc -l < runs) -ge 2 ]; do sleep 0.02; done';
  const { trace, problems } = await record(host, { intervalMs: 20, run }, () => outputOf(host, twoRuns));
  expect(new Set(valuesOf(trace, 'queue').filter(Number.isFinite))).toEqual(new Set([7]));
  expect(valuesOf(trace, 'bad')).toEqual([]);
  expect(valuesOf(trace, 'cpu_cores')).not.toContain(99);
  expect(problems).toEqual([expect.stringContaining('bad'), expect.stringContaining('already has a column cpu_cores')]);
});

test('a command that fails is reported once, and the counters go on', async () => {
  const { host } = await create();
  const run = 'echo >> runs; echo no such table >&2; exit 3';
  const threeRuns = 'touch runs; until [ $(wc -l < runs) -ge 3 ]; do sleep 0.02; done';
  const { trace, problems } = await record(host, { intervalMs: 20, run }, () => outputOf(host, threeRuns));
  expect(problems).toEqual(['telemetry.run failed: exit status 3. no such table']);
  expect(valuesOf(trace, 'memory_mb').length).toBeGreaterThanOrEqual(3);
});

test('a command that hangs is ended with the recording', async () => {
  const { host, work } = await create();
  const run = 'echo $$ > new; mv new pid; exec sleep 600';
  const { problems } = await record(host, { intervalMs: 20, run }, () =>
    eventually(() => existsSync(join(work, 'pid'))),
  );
  expect([isAlive(await outputOf(host, 'cat pid')), problems]).toEqual([false, []]);
});

test('a reading that fails is a missing value', async () => {
  let readings = 0;
  const readCounters = async () =>
    ++readings === 3 ? Promise.reject(new Error('dropped')) : [counter('memory_mb', readings)];
  const host = { ...(await create()).host, readCounters };
  const { trace, problems } = await record(host, { intervalMs: 5 }, () => eventually(() => readings > 4));
  expect(valuesOf(trace, 'memory_mb').slice(0, 3)).toEqual([2, Number.NaN, 4]);
  expect(problems).toEqual(['Counters could not be read: dropped']);
});

test('a host that is lost meanwhile does not fail the recording', async () => {
  const { host, provider, request } = await create();
  const { problems } = await record(host, { intervalMs: 10, run: 'true' }, () => provider.destroy(request));
  expect(problems).toContainEqual(expect.stringContaining('is gone'));
});
