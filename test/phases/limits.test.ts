import { explainChange } from '../../shared/loop/phase-change';
import { Random } from '../../shared/numerics/random';
import { describePhases } from '../../shared/phases/describe/describe';
import { learnPhases } from '../../shared/phases/learn';
import { definingColumns, withoutNeighbours } from '../../shared/phases/limits/defining-columns';
import { findLimits } from '../../shared/phases/limits/limits';
import { readingsOf } from '../../shared/phases/readings/readings';
import { LIMIT_COLUMNS } from '../../shared/study/trace';
import { traceOf } from '../support/traces';

const ASLEEP = {
  cpu_cores: 0,
  disk_read_mb_s: 0,
  disk_write_mb_s: 0,
  cpu_limit_cores: 4,
  cpu_wait_cores: 0,
  runnable_share: 0,
  thread_cores: 0,
  thread_wait_cores: 0,
  disk_wait_threads: 0,
  machine_cores: 4,
  machine_busy_cores: 0,
};

/** So many threads, each running and waiting for a processor for these parts of the time. */
const threads = (count, run, wait = 0) => ({
  cpu_cores: count * run,
  cpu_wait_cores: count * wait,
  runnable_share: run + wait,
  thread_cores: run,
  thread_wait_cores: wait,
  machine_busy_cores: count * run,
});
const BUSY_MACHINE = { machine_busy_cores: 4 };
const QUOTA = { ...threads(1, 0.5, 0.5), cpu_limit_cores: 0.5, cpu_throttled_share: 1 };
const HANDING_OVER = { ...threads(4, 0.26, 0.25), runnable_share: 1 };
const SYNCING = { ...threads(1, 0.1), disk_write_mb_s: 3, disk_wait_threads: 0.9 };
const REREADING = { ...threads(1, 0.2), disk_read_mb_s: 100, disk_wait_threads: 0.8, memory_limit_mb: 64 };

/** Ten rows a second, from stages such as `[SYNCING, 20]`. */
function recorded(...stages) {
  const rows = stages.flatMap(([row, count]) => Array(count).fill({ ...ASLEEP, ...row }));
  const trace = traceOf(rows);
  const columns = trace.columns.map((column) => ({
    ...column,
    resource: LIMIT_COLUMNS[column.name]?.resource ?? column.resource,
    isMachineWide: /^(net|machine)_/.test(column.name),
  }));
  return { ...trace, t: trace.t.map((row) => (row + 1) / 10), columns };
}

function replica(trace, component = 'main', isMeasured = true) {
  return { trace, component, isMeasured, sharesMachine: true, labels: new Int32Array(trace.t.length) };
}

const steady = (row, ...rest) => replica(recorded([row, 20]), ...rest);
const limitsOf = (...runs) => findLimits(runs, 1);
const warningsOf = (...runs) => limitsOf(...runs).warnings.map(({ kind }) => kind);

test.each([
  ['a quota', QUOTA, 'cores', true, 'It is at its limit of 0.5 cores for 100% of the time. More cores should help.'],
  ['more threads than cores', threads(8, 0.5, 0.5), 'cores', true, 'at its limit of 4 cores'],
  ['a thread for each core', threads(4, 1), 'cores', undefined, 'only if it has the threads'],
  ['one thread on one core', { ...threads(1, 1), cpu_limit_cores: 1 }, 'cores', undefined, 'limit of 1 core for'],
  ['one thread', threads(1, 1), 'thread', false, 'held to one busy thread for 100% of the time. More cores will not'],
  ['two threads on four cores', threads(2, 1), 'thread', false, 'held to 2 busy threads'],
  ['threads that take turns', { ...threads(4, 0.25), runnable_share: 1 }, 'thread', false, 'one busy thread'],
  ['a pool that is given one job at a time', HANDING_OVER, 'thread', false, 'one busy thread'],
  [
    'that pool beside neighbours',
    { ...threads(4, 0.15, 0.3), runnable_share: 1, ...BUSY_MACHINE },
    'cpu',
    undefined,
    'try a quieter machine',
  ],
  ['two threads under a quota of one core that is out of sight', threads(2, 0.5, 0.5), 'cpu', undefined, 'do not show'],
  ['one thread beside neighbours', { ...threads(1, 0.3, 0.7), ...BUSY_MACHINE }, 'thread', false, 'programs left it'],
  ['many threads beside neighbours', { ...threads(8, 0.1, 0.9), ...BUSY_MACHINE }, 'cores', undefined, 'ready to use'],
  ['a pool with room to spare', { ...threads(4, 0.5), runnable_share: 1 }, 'cpu', false, 'does not fill the cores'],
  [
    'a quota that is out of sight',
    { ...threads(1, 0.4, 0.6), machine_busy_cores: 2 },
    'cpu',
    undefined,
    'of the time. Less work',
  ],
  [
    'a pool that neighbours keep from its quota',
    { ...threads(4, 0.05, 0.7), cpu_limit_cores: 0.5, runnable_share: 1, ...BUSY_MACHINE },
    'cores',
    undefined,
    'ready to use all of its 0.5 cores',
  ],
  ['synced writes', SYNCING, 'disk', undefined, 'waiting for the disk for 90% of the time. A faster disk'],
  [
    'synced writes beside neighbours',
    { ...SYNCING, ...threads(1, 0.05, 0.65), disk_wait_threads: 0.3, ...BUSY_MACHINE },
    'disk',
    undefined,
    'for 86% of the time that other programs left it',
  ],
  ['a full cache', { ...REREADING, memory_full_share: 1, memory_refaults_s: 25_600 }, 'memory', undefined, 'its 64 MB'],
  [
    'a first read under a memory limit',
    { ...REREADING, memory_full_share: 1, memory_refaults_s: 0 },
    'disk',
    undefined,
    'disk',
  ],
  [
    'a read of what left the cache long ago',
    { ...REREADING, memory_full_share: 0.3, memory_refaults_s: 25_600 },
    'disk',
    undefined,
    'disk',
  ],
  ['sleep', threads(1, 0.02), 'waiting', undefined, 'asleep for 98% of the time'],
  [
    'no turn on a processor',
    { ...threads(1, 0.01, 0.97), ...BUSY_MACHINE },
    'neighbours',
    undefined,
    'other programs hold',
  ],
])('%s is told from the readings', (_, row, kind, wantsCores, words) => {
  const { overall } = limitsOf([steady(row)]);
  expect([overall.kind, overall.wantsCores, overall.text]).toEqual([kind, wantsCores, expect.stringContaining(words)]);
  expect(Object.values(overall.shares).reduce((total, share) => total + share)).toBeCloseTo(1);
});

test.each([
  ['half busy', threads(1, 0.5)],
  ['busy on many threads in short bursts', { ...threads(4, 0.3), runnable_share: 0.3 }],
  ['asleep beside disk traffic, as in asynchronous I/O', { ...threads(1, 0.1), disk_read_mb_s: 200 }],
  ['in uninterruptible sleep, without ever using a disk', { disk_wait_threads: 1, disk_wait_share: 0 }],
  ['starting processes too short-lived to be measured', { ...threads(1, 0.1), runnable_share: 0.9 }],
  ['without readings of its threads', { ...threads(1, 1), cpu_wait_cores: Number.NaN }],
])('Sonde cannot tell what limits a replica that is %s', (_, row) => {
  const { overall } = limitsOf([steady(row)]);
  expect(overall).toEqual({
    kind: 'unknown',
    shares: { unknown: 1 },
    text: 'The readings do not show what limits it.',
  });
});

test('limits that differ by configuration each get their own advice', () => {
  const lesser = { ...QUOTA, ...threads(1, 0.25, 0.75), cpu_limit_cores: 0.25 };
  const runs = [QUOTA, QUOTA, lesser, threads(1, 1), threads(1, 1)].map((row) => [steady(row)]);
  expect(limitsOf(...runs).overall.text).toBe(
    'It is at its limit of 0.25 to 0.5 cores for 60% of the time. More cores should help. ' +
      'It is held to one busy thread for another 40%. More cores will not speed that up.',
  );
});

test.each([
  [0.4, 'It is waiting for the disk for another 40%. A faster disk, or fewer syncs and reads, should help.'],
  [0.3, 'It is waiting for the disk for another 30%.'],
])('a lesser limit gets advice from a third of the time on: %d', (share, ending) => {
  const { overall } = limitsOf([steady({ ...SYNCING, ...threads(1, 0.48), disk_wait_threads: share })]);
  expect(overall).toMatchObject({ kind: 'unknown', text: `It is computing for 48% of the time. ${ending}` });
});

test.each([
  [
    0.4,
    'disk',
    'It is waiting for the disk for 40% of the time, and in the kernel between those waits for 45%. A faster',
  ],
  [0.18, 'thread', 'It is held to one busy thread for 82% of the time. More'],
])('time in the kernel goes with a wait for the disk only where that wait is notable: %d', (wait, kind, words) => {
  const row = { ...SYNCING, ...threads(1, 1 - wait), kernel_cores: 0.45, disk_wait_threads: wait };
  expect(limitsOf([steady(row)]).overall).toMatchObject({ kind, text: expect.stringContaining(words) });
});

test('readings of a whole machine are not said to be those of the program', () => {
  const trace = recorded([threads(8, 0.5, 0.5), 20]);
  const columns = trace.columns.map((column) => ({ ...column, isMachineWide: true }));
  expect(limitsOf([replica({ ...trace, columns })]).overall.text).toMatch(/^The machine is at its limit of 4 cores/);
});

test('traces that record no waiting, as those of 0.1.0, get no limit', () => {
  expect(limitsOf([replica(traceOf([{ cpu_cores: 1 }, { cpu_cores: 1 }]))])).toEqual({
    ofPhases: [undefined],
    warnings: [],
  });
});

describe('in a deployment of several replicas', () => {
  const deployment = (client, server) => [steady(client, 'load'), steady(server, 'web', false)];

  test('a client that waits is explained by the server that is at its limit', () => {
    const { overall, warnings } = limitsOf(deployment(threads(1, 0.05), QUOTA));
    expect(overall).toMatchObject({
      kind: 'cores',
      component: 'web',
      text: expect.stringMatching(/^Component web is at/),
    });
    expect(warnings).toEqual([]);
  });

  test('replicas that fill their machine are not taken for neighbours, nor for single threads', () => {
    const worker = { ...threads(1, 0.5, 0.5), ...BUSY_MACHINE };
    const run = Array.from({ length: 8 }, (_, at) => steady(worker, 'worker', at === 0));
    expect(limitsOf(run)).toMatchObject({
      overall: { wantsCores: true, text: expect.stringMatching(/^The machine is at its limit of 4 cores/) },
      warnings: [],
    });
  });

  test('a load generator at its limit is warned of, also beside its service in one replica', () => {
    const beside = (step, service) => ({
      ...threads(1, 1),
      cpu_cores: step + service,
      service_cores: service,
      service_thread_cores: service,
    });
    expect(warningsOf(deployment(threads(1, 1), threads(1, 0.3)))).toEqual(['load-generator']);
    expect(warningsOf([steady(beside(1, 0.3))])).toEqual(['load-generator']);
    expect(limitsOf([steady(beside(0.3, 1))])).toMatchObject({
      overall: { text: expect.stringMatching(/^A service is held to one busy thread/) },
      warnings: [],
    });
    expect(warningsOf(deployment(threads(1, 1), {}))).toEqual([]);
  });

  test('a load that still rises at the end of nearly every run is warned of', () => {
    const run = (loads) => [
      replica(recorded(...loads.map((load) => [threads(1, load), 10])), 'load'),
      replica(recorded([threads(1, 1), 40]), 'web', false),
    ];
    const [rising, settled] = [run([0.1, 0.15, 0.2, 0.25]), run([0.1, 0.2, 0.25, 0.25])];
    expect(limitsOf(rising, rising, rising).warnings).toEqual([
      { kind: 'warming-up', message: expect.stringMatching(/^In 3 of 3 runs .* 25% more work/) },
    ]);
    expect(warningsOf(rising, rising)).toEqual([]);
    expect(warningsOf(rising, rising, rising, settled, settled)).toEqual([]);
  });
});

test('neighbours are warned of only when other programs used the processors that it waited for', () => {
  expect(limitsOf([steady({ ...threads(1, 0.4, 0.6), ...BUSY_MACHINE })]).warnings).toEqual([
    { kind: 'busy-machine', message: expect.stringMatching(/^Other programs took 60% /) },
  ]);
  for (const row of [threads(1, 0.4, 0.6), { ...QUOTA, ...BUSY_MACHINE }, { ...threads(8, 0.5, 0.5), ...BUSY_MACHINE }])
    expect(warningsOf([steady(row)])).toEqual([]);
});

describe("a study's phases", () => {
  const namesOf = (trace, options = {}) => definingColumns(trace, options).columns.map(({ name }) => name);

  test("rest on the replica's own use, unless columns are named or the machine is its own", () => {
    const trace = recorded([{ net_in_mb_s: 1 }, 4]);
    expect(namesOf(trace)).toEqual(['cpu_cores', 'disk_read_mb_s', 'disk_write_mb_s', 'disk_wait_threads']);
    expect(namesOf(trace, { columns: ['cpu*', 'net*', 'thread_cores'] })).toEqual([
      'cpu_cores',
      'net_in_mb_s',
      'thread_cores',
    ]);
    const whole = { ...trace, columns: trace.columns.map((column) => ({ ...column, isMachineWide: true })) };
    expect(namesOf(whole)).toContain('net_in_mb_s');
  });

  test('are its stages, whatever neighbours do meanwhile, and report the use that was read', () => {
    const quiet = { ...threads(1, 1), net_in_mb_s: 0 };
    const disturbed = { ...threads(1, 0.2, 0.8), ...BUSY_MACHINE, net_in_mb_s: 300 };
    const traces = [1, 2, 3].map(() => recorded([quiet, 20], [disturbed, 20], [{ ...SYNCING, net_in_mb_s: 0 }, 20]));
    const { findings } = learnPhases(
      traces.map((trace) => withoutNeighbours(definingColumns(trace, {}), trace)),
      { isOneWorkload: true, method: 'hmm' },
    );
    expect(findings.phases.map(({ name, visits }) => [name, visits])).toEqual([
      ['cpu-heavy', 3],
      ['disk-heavy', 3],
    ]);
    expect(findings.phases[0].usage[0]).toMatchObject({ column: 'cpu_cores', mean: expect.closeTo(0.6) });
  });

  test('of one name get a word or a number, and never both', () => {
    const named = (rows, naming) =>
      describePhases(readingsOf([traceOf(rows)]), Int32Array.from(rows.keys()), rows.length, naming).phases.map(
        ({ name }) => name,
      );
    const rows = [100, 900, 890].map((mem) => ({ cpu: 99, net: 50, mem }));
    expect(named([...rows, { cpu: 0, net: 0, mem: 100 }])).toEqual([
      'cpu-network-heavy',
      'cpu-network-heavy-2',
      'cpu-network-heavy-3',
      'idle',
    ]);
    expect(named([{ cpu: 99 }, { cpu: 0 }, { cpu: 95 }], { isOneWorkload: true })).toEqual([
      'cpu-heavy-early',
      'cpu-heavy-late',
      'idle',
    ]);
  });
});

describe('a change', () => {
  const PHASES = ['cpu-heavy', 'disk-heavy'];
  const compared = {
    space: { dimensions: [{ name: 'commit', kind: 'categories', values: ['old', 'new'] }] },
    compare: { dimension: 'commit' },
  };

  /** Six pairs, with a little noise in each phase. */
  function explained(problem, sides, secondsOf = ({ seconds }) => seconds) {
    const random = new Random(1);
    const samples = Array.from({ length: 12 }, (_, at) => {
      const [purpose, configuration, seconds] = sides[at % 2];
      return { purpose, configuration, status: 'ok', seconds: seconds.map((each) => each + 0.02 * random.normal()) };
    });
    return explainChange(problem, samples, PHASES, secondsOf);
  }
  const variants = (after) => [
    ['pair', { commit: 'old' }, [5, 2]],
    ['pair', { commit: 'new' }, after],
  ];

  test('between variants is divided among the phases', () => {
    const change = explained(compared, variants([5.3, 5.8]));
    expect(change.text).toBe(
      'With commit=new, a run takes 4.1 s more than with commit=old, on average over 6 pairs: 3.8 s more in disk-heavy.',
    );
    expect(change.phases[0].seconds + change.phases[1].seconds).toBeCloseTo(change.seconds);
  });

  test('from the baseline names what was changed, and a phase that went the other way', () => {
    const baseline = { chunk: 4, level: 9 };
    const sides = [
      ['control', baseline, [5, 6]],
      ['verify', { chunk: 64, level: 9 }, [7, 1]],
    ];
    expect(explained({ baseline }, sides).text).toBe(
      'With chunk=64, a run takes 3 s less than at the baseline, on average over 6 pairs: 5 s less in disk-heavy, and 2 s more in cpu-heavy.',
    );
  });

  test('is not explained when there is none, or a run has no trace', () => {
    expect(explained(compared, variants([5, 2]))).toBeUndefined();
    let calls = 0;
    expect(
      explained(compared, variants([5, 6]), ({ seconds }) => (calls++ === 3 ? undefined : seconds)),
    ).toBeUndefined();
  });
});

test('where most of the time is unexplained, it is not said that no limit holds', () => {
  const halfAsleep = [steady(threads(1, 0.5))];
  expect(limitsOf(halfAsleep, halfAsleep, [steady(threads(1, 1))]).overall.text).toBe(
    'The readings do not show what limits it.',
  );
});
