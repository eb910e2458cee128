import { Random } from '../../shared/numerics/random';
import { describePhases } from '../../shared/phases/describe/describe';
import { labelsCsv, labelTrace } from '../../shared/phases/label';
import { learnPhases } from '../../shared/phases/learn';
import { readingsOf } from '../../shared/phases/readings/readings';
import { secondsInPhases } from '../../shared/phases/readings/timing';
import { summarisePhases } from '../../shared/phases/summary';
import { REGIMES, rowsOf, traceOf } from '../support/traces';

/** Each state is given as the rows of one visit. */
function describeStates(visits, states = visits.map((_, state) => state)) {
  const labels = Int32Array.from(visits.flatMap((rows, at) => rows.map(() => states[at])));
  return describePhases(readingsOf([traceOf(visits.flat())]), labels, visits.length).phases;
}

test('a phase has its mean, deviation, peak, share, duration and transitions', () => {
  const visits = [
    [90, 100],
    [2, 2, 2, 2],
    [80, 90],
    [30, 30],
  ].map((values) => values.map((cpu) => ({ cpu })));
  expect(describeStates(visits, [2, 0, 2, 1])[0]).toEqual({
    name: 'cpu-heavy',
    resource: 'cpu',
    share: 0.4,
    visits: 2,
    meanSeconds: 2,
    usage: [{ column: 'cpu', mean: 90, deviation: expect.closeTo(Math.sqrt(50)), peak: 100 }],
    transitions: { 'cpu-light': 0.5, idle: 0.5 },
  });
});

test.each([
  [['cpu-heavy', 'cpu-disk-heavy'], [{ cpu: 100, disk: 0 }], [{ cpu: 100, disk: 900 }]],
  [['memory-heavy', 'idle'], [{ cpu: 2, mem: 900 }], [{ cpu: 2, mem: 100 }]],
  [['cpu-heavy', 'idle'], [{ cpu_cores: 1, net_in_mb_s: 0 }], [{ cpu_cores: 0, net_in_mb_s: 0.01 }]],
  [['cpu-heavy-more-memory', 'cpu-heavy-less-memory'], [{ cpu: 99, mem: 900 }], [{ cpu: 99, mem: 100 }]],
  [['cpu-heavy-steady', 'cpu-heavy-bursty'], [{ cpu: 101 }], [{ cpu: 0 }, { cpu: 200 }]],
  [['cpu-heavy', 'cpu-heavy-2'], [{ cpu: 100 }], [{ cpu: 95 }]],
  [
    ['high-queue_depth', 'high-lag', 'baseline'],
    [{ 'Queue depth!': 9, lag: -3 }],
    [{ 'Queue depth!': 1, lag: 4 }],
    [{ 'Queue depth!': 1, lag: -3 }],
  ],
])('phases are named %j, in whatever order they were found', (names, ...visits) => {
  expect(describeStates(visits).map(({ name }) => name)).toEqual(names);
  expect(describeStates(visits.toReversed()).map(({ name }) => name)).toEqual(names);
});

test("a study's short traces have a phase for each stage, though the levels differ by configuration", () => {
  const random = new Random(1);
  const lengths = Array.from({ length: 24 }, () => [4 + random.below(20), 4 + random.below(20), 4 + random.below(5)]);
  const traces = lengths.map(([computing, writing, waiting], at) => {
    const memory_mb = 50 * (1 + (at % 3));
    const stage = (cpu_cores, disk_write_mb_s) => ({ cpu_cores, memory_mb, disk_write_mb_s });
    return traceOf(
      rowsOf(
        [
          [stage(1 + (at % 2), 0), computing],
          [stage(0.2, 100 + 5 * at), writing],
          [{ ...stage(0.01, 0), memory_mb: 20 }, waiting],
        ],
        at,
      ),
    );
  });
  const { model, labels } = learnPhases(traces, { isOneWorkload: true });
  expect(model.phases.map(({ name }) => name)).toEqual(['cpu-heavy', 'disk-heavy', 'idle']);
  expect(traces.map(({ t }, at) => secondsInPhases(t, labels[at], 3))).toEqual(lengths);
  expect(traces.map((trace) => labelTrace(model, trace).labels)).toEqual(labels);
});

describe('several traces', () => {
  const mixes = { crunch: [40, 0], 'crunch more': [36, 4], '=write': [0, 40] };
  const traces = Object.entries(mixes).map(([name, [cpu, disk]], at) =>
    traceOf(
      rowsOf(
        [
          [REGIMES.cpu, cpu],
          [REGIMES.disk, disk],
        ],
        at,
      ),
      name,
    ),
  );
  let learned;
  beforeAll(() => {
    learned = learnPhases(traces, { method: 'hmm' });
  });

  test('each have a fingerprint, with the nearest first', () => {
    expect(learned.findings.fingerprints[1]).toEqual({
      trace: 'crunch more',
      shares: [0.9, 0.1],
      neighbours: [
        { trace: 'crunch', distance: expect.closeTo(0.1) },
        { trace: '=write', distance: expect.closeTo(0.9) },
      ],
    });
  });

  test('would share a host well when they want different resources', () => {
    expect(learned.findings.pairings.map((pairing) => pairing.traces)).toEqual([['crunch', '=write']]);
  });

  test('are summarised in words', () => {
    const summary = summarisePhases(learned.findings);
    expect(summary).toContain('2 phases in 120 rows of 3 traces (hmm)');
    expect(summary).toContain('cpu-heavy: 63% of the time, 2 visits of about 38 s; then disk-heavy (100%)');
    expect(summary).toContain('crunch more: 90% cpu-heavy, 10% disk-heavy; nearest crunch');
  });

  test('have a line in labels.csv for each row, where a name cannot be a formula', () => {
    const lines = labelsCsv(traces, learned.labels, learned.model).trim().split('\n');
    expect(lines).toHaveLength(121);
    expect(lines.slice(0, 2)).toEqual(['trace,t,phase', 'crunch,0,cpu-heavy']);
    expect(lines[120]).toMatch(/^"?'=write"?,39,disk-heavy$/);
  });
});

test('the findings stay small with hundreds of traces, and the model has every fingerprint', () => {
  const traces = Array.from({ length: 400 }, (_, at) =>
    traceOf(rowsOf([[at % 2 ? REGIMES.cpu : REGIMES.disk, 3]], at), `trace ${at}`),
  );
  const { model, findings } = learnPhases(traces, { method: 'kmeans', phases: 2 });
  expect(model.fingerprints).toHaveLength(400);
  expect(JSON.stringify(findings).length).toBeLessThan(6000);
});
