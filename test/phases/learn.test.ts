import { join } from 'node:path';
import fc from 'fast-check';
import { adjustedRandIndex } from '../../bench/phases/scores';
import { readSet } from '../../bench/phases/traces';
import { Random } from '../../shared/numerics/random';
import { forecast } from '../../shared/phases/forecast';
import { labelTrace } from '../../shared/phases/label';
import { learnPhases } from '../../shared/phases/learn';
import { parsePhaseModel } from '../../shared/phases/model-file';
import { summarisePhases } from '../../shared/phases/summary';
import { PHASE_METHODS } from '../../shared/study/phases';
import { agreement, REGIMES, rowsOf, threeRegimeNames, threeRegimeRows, traceOf } from '../support/traces';

const namesOf = ({ model }) => model.phases.map(({ name }) => name);
const rowNamesOf = ({ model, labels }, trace = 0) => Array.from(labels[trace], (label) => model.phases[label].name);
const kindsOf = ({ findings }) => findings.warnings.map(({ kind }) => kind);
const noise = (rows, seed, next) => {
  const random = new Random(seed, 'noise');
  let last = [0, 0, 0];
  const nextRow = () => {
    last = last.map((value) => next(value, random));
    return { ...last };
  };
  return traceOf(Array.from({ length: rows }, nextRow));
};

describe('with no count given', () => {
  test.each([1, 2, 3])('three regimes are three phases, with the same names in the same order for seed %i', (seed) => {
    const learned = learnPhases([traceOf(threeRegimeRows())], { seed });
    expect(namesOf(learned)).toEqual(['cpu-heavy', 'disk-heavy', 'idle']);
    expect(rowNamesOf(learned)).toEqual(threeRegimeNames());
  });

  test.each([
    ['white noise', (_, random) => random.normal()],
    ['skewed white noise', (_, random) => Math.exp(random.normal())],
    ['a random walk', (value, random) => value + random.normal()],
  ])('%s is one phase', (_, next) => {
    for (const rows of [40, 500]) expect(namesOf(learnPhases([noise(rows, rows, next)], {}))).toEqual(['steady']);
  });

  test('a rare phase is kept', () => {
    const rows = rowsOf([
      [REGIMES.cpu, 1000],
      [REGIMES.disk, 15],
      [REGIMES.idle, 1000],
    ]);
    expect(namesOf(learnPhases([traceOf(rows)], { method: 'hmm' }))).toEqual(['cpu-heavy', 'disk-heavy', 'idle']);
  });

  test('dozens of columns of noise do not hide the phases, and the findings keep the telling columns', () => {
    const extra = Object.fromEntries(Array.from({ length: 30 }, (_, at) => [`other${at}`, 100]));
    const others = rowsOf([[extra, 360]], 9);
    const learned = learnPhases([traceOf(threeRegimeRows(60).map((row, at) => ({ ...others[at], ...row })))], {});
    expect(agreement(rowNamesOf(learned), threeRegimeNames(60))).toBeGreaterThan(0.97);
    const kept = learned.findings.phases[0].usage.map(({ column }) => column);
    expect(kept).toHaveLength(12);
    expect(kept).toEqual(expect.arrayContaining(['cpu', 'disk']));
  });
});

test("the CRBM's code tells apart rhythms of equal means, which the HMM alone cannot", () => {
  const random = new Random(1);
  const periods = [2, 16, 2, 16, 2, 16].flatMap((period) => new Array(96).fill(period));
  const trace = traceOf(
    periods.map((period, row) => ({ cpu: (row % period < period / 2 ? 80 : 20) + 3 * random.normal() })),
  );
  const rightShare = (settings) => {
    const [labels] = learnPhases([trace], { phases: 2, ...settings }).labels;
    const share = agreement(
      labels,
      periods.map((period) => Number(period === 2)),
    );
    return Math.max(share, 1 - share);
  };
  expect(rightShare({})).toBeGreaterThan(0.93);
  expect(rightShare({ method: 'hmm' })).toBeLessThan(0.8);
});

test('the phases of a recorded trace are the programs that were running', () => {
  const trace = readSet(join(__dirname, '..', '..', 'examples'), 'traces')[0];
  expect(adjustedRandIndex(learnPhases([trace], {}).labels[0], trace.truth)).toBeGreaterThan(0.9);
});

describe.each(PHASE_METHODS)('the method %s', (method) => {
  const trace = traceOf(threeRegimeRows(60));
  const settings = { method, phases: 3, history: 4, hidden: 20, epochs: 6 };
  const checkpoints = [];
  let learned;
  beforeAll(() => {
    learned = learnPhases([trace], settings, { onCheckpoint: (bytes) => checkpoints.push(bytes) });
  });

  test('labels every row, and its saved model labels them the same', () => {
    expect(agreement(rowNamesOf(learned), threeRegimeNames(60))).toBeGreaterThan(0.9);
    const model = parsePhaseModel(JSON.stringify(learned.model), 'phase-model.json');
    expect(labelTrace(model, trace)).toEqual({ labels: learned.labels[0], warnings: [] });
  });

  test('resumes from a checkpoint to the very same model, without repeating a step', () => {
    for (const done of [2, Math.floor(checkpoints.length / 2), checkpoints.length - 2]) {
      const onProgress = jest.fn();
      const resumed = learnPhases([trace], settings, { resumeFrom: checkpoints[done - 1], onProgress });
      expect(JSON.stringify(resumed)).toBe(JSON.stringify(learned));
      expect(onProgress).toHaveBeenCalledTimes(checkpoints.length - done);
    }
  });
});

test('a checkpoint that is cut short, or of other readings or settings, is ignored', () => {
  const [trace, settings] = [traceOf(threeRegimeRows(10)), { method: 'hmm' }];
  const lastCheckpoint = (...input) => {
    let last;
    learnPhases(...input, { onCheckpoint: (bytes) => (last = bytes) });
    return last;
  };
  const fresh = learnPhases([trace], settings);
  const strangers = [
    lastCheckpoint([trace], settings).subarray(0, 100),
    lastCheckpoint([traceOf(threeRegimeRows(10, 2))], settings),
    lastCheckpoint([trace], { ...settings, seed: 2 }),
  ];
  for (const resumeFrom of strangers) expect(learnPhases([trace], settings, { resumeFrom })).toEqual(fresh);
});

test('blank cells, -1 for "not available" and a 30 s gap are handled and counted', () => {
  const rows = threeRegimeRows();
  for (const row of [0, 5, 40]) rows[row].cpu = Number.NaN;
  for (let row = 125; row < 140; row++) rows[row].disk = -1;
  const trace = traceOf(rows);
  const learned = learnPhases([{ ...trace, t: trace.t.map((t) => (t < 100 ? t : t + 30)) }], {});
  expect(rowNamesOf(learned)).toEqual(threeRegimeNames());
  expect(learned.findings).toMatchObject({ missingReadings: 18, gaps: 1 });
  expect(kindsOf(learned)).toEqual(['missing-readings', 'time-gaps']);
  expect(learned.model.phases.map(({ meanSeconds }) => meanSeconds)).toEqual([30, 30, 30]);
  expect(learned.model.phases[1].usage[2].mean).toBeGreaterThan(385);
});

test('a trace that lacks a column shares the phases of the others', () => {
  const lacking = threeRegimeRows(30, 2).map(({ disk: _, ...others }) => others);
  const learned = learnPhases([traceOf(threeRegimeRows()), traceOf(lacking)], {});
  expect(agreement(rowNamesOf(learned, 1), threeRegimeNames())).toBeGreaterThan(0.97);
});

test.each([12, 40])('sharp boundaries between quiet visits of %i rows are not phases of their own', (length) => {
  const rows = Array.from({ length: 9 * length }, (_, row) => Object.values(REGIMES)[Math.floor(row / length) % 3]);
  expect(namesOf(learnPhases([traceOf(rows)], {}))).toEqual(['cpu-heavy', 'disk-heavy', 'idle']);
});

test('ten rows are labelled, with a warning, and nine are refused', () => {
  const rows = rowsOf([
    [REGIMES.cpu, 5],
    [REGIMES.disk, 5],
  ]);
  const learned = learnPhases([traceOf(rows)], { phases: 2 });
  expect(learned.labels[0].join('')).toBe('0000011111');
  expect(kindsOf(learned)).toEqual(['short-trace']);
  expect(() => learnPhases([traceOf(rows.slice(1))], {})).toThrow(/9 rows in all.*at least 10/);
  expect(() => learnPhases([], {})).toThrow(/0 rows/);
});

test('a flat trace is one phase however many are asked for, and says why', () => {
  const learned = learnPhases([traceOf(new Array(50).fill({ cpu: 100, disk: 0 }))], { phases: 3 });
  expect(namesOf(learned)).toEqual(['cpu-heavy']);
  expect(kindsOf(learned)).toEqual(['flat-columns', 'fewer-phases']);
});

test('a trace with no readings, and settings out of range, are refused', () => {
  expect(() => learnPhases([traceOf(new Array(20).fill({ cpu: -1 }))], {})).toThrow(/no readings/);
  expect(() => learnPhases([traceOf(threeRegimeRows())], { phases: 0 })).toThrow(
    '"phases" must be a whole number from 1 to 32, not 0.',
  );
});

test('no input, however short, flat, wild or sparse, yields a number that is not finite', () => {
  const reading = fc.oneof(
    fc.constantFrom(0, 0, -1, 7, Number.NaN, 1e-200, 1e90, -1e300, Number.POSITIVE_INFINITY),
    fc.double(),
    fc.nat(100),
  );
  const columns = fc.subarray(['cpu', 'disk_mb_s', 'other'], { minLength: 1 });
  const rows = columns.chain((names) =>
    fc.array(fc.record(Object.fromEntries(names.map((name) => [name, reading]))), { maxLength: 14 }),
  );
  const settings = fc.record({
    method: fc.constantFrom(...PHASE_METHODS),
    phases: fc.constantFrom(undefined, 1, 2, 32),
    isOneWorkload: fc.boolean(),
  });
  const requireFinite = (_, value) =>
    typeof value === 'number' && !Number.isFinite(value) ? expect(value).toBe('finite') : value;
  const check = (tables, stepSeconds, chosen) => {
    const traces = [[...new Array(10).fill({ cpu: 1, disk_mb_s: 1, other: 1 }), ...tables[0]], ...tables].map((table) =>
      traceOf(table),
    );
    for (const { t } of traces) t.set(t.map((row) => row * stepSeconds));
    const { model, labels, findings } = learnPhases(traces, { ...chosen, history: 3, hidden: 5, epochs: 2 });
    const saved = parsePhaseModel(JSON.stringify(model, requireFinite), 'phase-model.json');
    JSON.stringify([findings, forecast(saved, traces[0], 12)], requireFinite);
    expect(summarisePhases(findings)).not.toMatch(/NaN|undefined|Infinity/);
    expect(labels.map((own) => own.filter((label) => model.phases[label]).length)).toEqual(
      traces.map(({ t }) => t.length),
    );
  };
  const tables = fc.array(rows, { minLength: 1, maxLength: 4 });
  fc.assert(fc.property(tables, fc.constantFrom(1, 0.001, 0), settings, check), { seed: 1, numRuns: 40 });
});
