import { adjustedRandIndex, matchedAccuracy } from '../../bench/phases/scores';
import { Random } from '../../shared/numerics/random';
import { kMeans } from '../../shared/phases/base/kmeans';
import { removeFlicker } from '../../shared/phases/base/series';
import { trainingSample } from '../../shared/phases/readings/sample';
import { secondsInPhases, timingOf } from '../../shared/phases/readings/timing';

const column = (values) => ({ width: 1, values: Float32Array.from(values), runs: [{ from: 0, to: values.length }] });

test('k-means finds small, distant clusters beside a large one, from any seed', () => {
  const points = column([...Array.from({ length: 200 }, (_, at) => at % 2), 1000, 1002, 5000]);
  for (let seed = 0; seed < 20; seed++) {
    const { centres, inertia } = kMeans(points, 3, 10, new Random(seed));
    expect(centres.flat().sort((left, right) => left - right)).toEqual([0.5, 1001, 5000]);
    expect(inertia).toBe(52);
  }
});

test('k-means gives no more centres than there are distinct rows', () => {
  expect(kMeans(column([4, 4, 7, 7]), 3, 10, new Random(1)).centres).toHaveLength(2);
});

test.each([
  ['000100022', '000000000'],
  ['10001222', '00000222'],
  ['011', '111'],
])('steadying turns %s into %s', (before, after) => {
  expect(removeFlicker(Int32Array.from(before, Number), [{ from: 0, to: before.length }]).join('')).toBe(after);
});

test("a gap in the clock counts toward no phase's seconds", () => {
  const t = Float64Array.of(0, 2, 4, 6, 36, 38, 40);
  expect(secondsInPhases(t, Int32Array.of(0, 0, 1, 1, 1, 0, 0), 3)).toEqual([8, 6, 0]);
});

test('a recorder that slows down leaves no gaps', () => {
  const t = Float64Array.from({ length: 60 }, (_, row) => (row < 40 ? row : 40 + 8 * (row - 40)));
  expect(timingOf(t).runs).toEqual([{ from: 0, to: 60 }]);
});

test('the training sample of a long series is bounded, and holds a rare stretch wherever it lies', () => {
  for (const start of [3100, 77_200, 150_500]) {
    const { values } = trainingSample(column(new Float32Array(200_000).fill(5, start, start + 60)));
    expect(values.length).toBeLessThan(50_000);
    expect(values.includes(5)).toBe(true);
  }
});

test("the benchmark's scores have their textbook values", () => {
  expect(adjustedRandIndex([0, 0, 1, 2], ['a', 'a', 'b', 'b'])).toBeCloseTo(4 / 7);
  expect(adjustedRandIndex([0, 1, 0, 1], ['a', 'a', 'b', 'b'])).toBeCloseTo(-0.5);
  // Matching the largest cell first would give 3 of 7.
  expect(matchedAccuracy([0, 0, 0, 0, 0, 1, 1], 'aaabbaa')).toBeCloseTo(4 / 7);
});
