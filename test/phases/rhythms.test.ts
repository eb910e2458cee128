import { join } from 'node:path';
import { FAMILIES, scheduleOf } from '../../bench/phases/rhythms/schedule';
import { adjustedRandIndex } from '../../bench/phases/scores';
import { readSet } from '../../bench/phases/traces';
import { Random } from '../../shared/numerics/random';
import { deviation, mean } from '../../shared/numerics/statistics';
import { project, slowDirections } from '../../shared/phases/base/projection';
import { columnOf } from '../../shared/phases/base/series';
import { learnPhases } from '../../shared/phases/learn';
import { measureTempering } from '../../shared/phases/tempered/tempering';

const ROWS = 2000;
const seriesOf = (rowAt) => {
  const rows = Array.from({ length: ROWS }, (_, row) => rowAt(row));
  return { width: rows[0].length, values: Float32Array.from(rows.flat()), runs: [{ from: 0, to: ROWS }] };
};

test('slow directions find a faint lasting signal beside loud noise, and let the noise fade', () => {
  const random = new Random(1);
  const signal = (row) => (row % 400 < 200 ? 1 : -1);
  const series = seriesOf((row) => {
    const loud = random.normal();
    return [loud + 0.3 * signal(row), loud - 0.3 * signal(row)];
  });
  const outputs = project(series, slowDirections(series, 2, 10));
  expect(Math.abs(mean(columnOf(outputs, 0).map((value, row) => value * signal(row))))).toBeGreaterThan(0.75);
  expect(deviation(columnOf(outputs, 1))).toBeLessThan(0.1);
});

test('a flat series has no slow directions', () => {
  const series = seriesOf(() => [0.5, 0.3]);
  expect(project(series, slowDirections(series, 2, 10)).values.every((value) => value === 0)).toBe(true);
});

test('a drifting column raises the temperature, unless it barely moves', () => {
  const temperatureWith = (drift) => {
    const random = new Random(1);
    const series = seriesOf((row) => [random.normal(), drift * Math.sin(row / 100)]);
    return measureTempering(series, series.runs, 2).temperature;
  };
  expect(temperatureWith(1)).toBeGreaterThan(20);
  expect(temperatureWith(0.01)).toBeLessThan(1.5);
});

test('recorded phases of equal means are found with no count given, and the HMM alone misses them', () => {
  const traces = readSet(join(__dirname, '..', '..', 'bench', 'phases', 'rhythms'), 'tuning');
  const trace = traces.find(({ name }) => name.includes('period-13'));
  const scoreOf = (settings) => adjustedRandIndex(learnPhases([trace], settings).labels[0], trace.truth);
  expect(scoreOf({})).toBeGreaterThan(0.85);
  expect(scoreOf({ method: 'hmm' })).toBeLessThan(0.6);
});

test.each(FAMILIES)('every rhythm of the family %s feeds both programs at the same mean rate', (family) => {
  for (const { pace } of scheduleOf(family, 400, new Random(1))) {
    const rates = Array.from({ length: 10_000 }, (_, tick) => pace(tick / 97));
    for (const program of [0, 1]) expect(mean(rates.map((pair) => pair[program]))).toBeCloseTo(1, 1);
  }
});
