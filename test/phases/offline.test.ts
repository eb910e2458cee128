import { Random } from '../../shared/numerics/random';
import { columnForecaster, forecast } from '../../shared/phases/forecast';
import { labelTrace } from '../../shared/phases/label';
import { learnPhases } from '../../shared/phases/learn';
import { parsePhaseModel } from '../../shared/phases/model-file';
import { REGIMES, rowsOf, threeRegimeRows, traceOf } from '../support/traces';

let model;
beforeAll(() => {
  ({ model } = learnPhases([traceOf(threeRegimeRows())], {}));
});

describe('labelling', () => {
  const warningsOf = (trace) => labelTrace(model, trace).warnings;

  test('a trace longer than a batch is right in every row', () => {
    const cycle = threeRegimeRows(30, 5);
    const { labels } = labelTrace(model, traceOf(Array.from({ length: 53_000 }, (_, row) => cycle[row % 180])));
    expect(labels.findIndex((label, row) => label !== Math.floor(row / 30) % 3)).toBe(-1);
  });

  test('warns of readings outside the trained range, naming the column', () => {
    const [warning, ...others] = warningsOf(traceOf(rowsOf([[{ ...REGIMES.cpu, cpu: 800 }, 40]])));
    expect(warning).toEqual({
      kind: 'outside-range',
      message: expect.stringMatching(/: cpu \(40 rows, or 100%; trained on [\d.]+ to [\d.]+\)\./),
    });
    expect(others).toEqual([]);
  });

  test('gives the nearest phase to rows that are unlike any', () => {
    for (const column of ['cpu', 'disk']) {
      const beyond = { ...REGIMES[column], [column]: 9 * REGIMES[column][column] };
      const { labels } = labelTrace(model, traceOf(rowsOf([[beyond, 40]])));
      expect([...labels].map((label) => model.phases[label].name)).toEqual(Array(40).fill(`${column}-heavy`));
    }
  });

  test('warns of a missing column and of another interval', () => {
    const trace = traceOf(rowsOf([[{ cpu: 90, disk: 5, mem: 500 }, 40]]));
    expect(warningsOf({ ...trace, t: trace.t.map((t) => 5 * t) }).map(({ kind }) => kind)).toEqual([
      'missing-columns',
      'other-interval',
    ]);
  });

  test('refuses a trace with none of the columns', () => {
    expect(() => labelTrace(model, traceOf([{ load: 1 }], 'night'))).toThrow(
      /night has no readings.*\(cpu, mem, disk, net\).*load/,
    );
  });
});

describe('a forecast', () => {
  test('expects the next phase when a visit is due to end', () => {
    const { phase, steps } = forecast(model, traceOf(threeRegimeRows(30, 2).slice(0, 110)), 20);
    expect(phase).toBe('cpu-heavy');
    expect([steps[0], steps[19]]).toMatchObject([
      { t: 110, phase: 'cpu-heavy' },
      { t: 129, phase: 'disk-heavy' },
    ]);
    expect(steps[0].probability).toBeGreaterThan(steps[9].probability);
  });

  test('of a noisy wave beats the last reading, and its range holds about nine readings in ten', () => {
    const random = new Random(1);
    const wave = Float64Array.from({ length: 1000 }, (_, row) => 50 + 20 * Math.sin(row / 3) + 4 * random.normal());
    const [column] = learnPhases([traceOf([...wave.subarray(0, 700)].map((cpu) => ({ cpu })))], {
      method: 'kmeans',
      phases: 1,
    }).model.columns;
    const predict = columnForecaster(column);
    let [squares, naiveSquares, covered] = [0, 0, 0];
    for (let known = 700; known < 990; known++) {
      const { value, low, high } = predict(wave.subarray(0, known), 10)[9];
      const outcome = wave[known + 9];
      squares += (value - outcome) ** 2;
      naiveSquares += (wave[known - 1] - outcome) ** 2;
      covered += Number(low <= outcome && outcome <= high) / 290;
    }
    expect(Math.sqrt(squares / naiveSquares)).toBeLessThan(0.35);
    expect(covered).toBeGreaterThan(0.84);
    expect(covered).toBeLessThan(0.98);
  });

  test('far ahead stays within the readings ever seen', () => {
    const [{ low, high }] = model.columns;
    for (const { readings } of forecast(model, traceOf(threeRegimeRows().slice(0, 35)), 300).steps) {
      const ends = [low, readings.cpu.low, readings.cpu.value, readings.cpu.high, high];
      expect(ends).toEqual(ends.toSorted((left, right) => left - right));
    }
  });
});

describe('a model file', () => {
  const parse = (value) => () => parsePhaseModel(typeof value === 'string' ? value : JSON.stringify(value), 'm.json');

  test('from a newer version is refused, saying so', () => {
    expect(parse({ ...model, version: 2 })).toThrow(/m\.json has format version 2.*Upgrade/);
  });

  test('that is cut short, or of another kind, is refused', () => {
    expect(parse(JSON.stringify(model).slice(0, 500))).toThrow(/m\.json is not valid JSON/);
    for (const other of [null, [], { format: 'sonde-model', version: 1 }])
      expect(parse(other)).toThrow(/not a phase model/);
  });

  test.each([
    ['labeller.hmm.coefficients', (copy) => copy.labeller.hmm.coefficients[1].pop()],
    ['labeller.coder.crbm', (copy) => copy.labeller.coder.crbm.toHidden.pop()],
    ['encoding.donors', (copy) => copy.encoding.scales.pop()],
    ['encoding.scales.0.spread', (copy) => Object.assign(copy.encoding.scales[0], { spread: 0 })],
    ['columns', (copy) => copy.columns[0].forecaster.crbm.weights.pop()],
    ['phaseOfState', (copy) => copy.phases.pop()],
  ])('that is damaged at %s is refused, naming the place', (place, damage) => {
    const copy = JSON.parse(JSON.stringify(model));
    damage(copy);
    expect(parse(copy)).toThrow(`m.json is damaged at "${place}".`);
  });
});
