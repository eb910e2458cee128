import fc from 'fast-check';
import { visitsOf } from '../../shared/report/page/view/visits';
import { reduceTraces } from '../../shared/report/reduce-traces';

function traceOf(rowCount, valueAt, timeAt = (row) => row) {
  const rows = Float64Array.from({ length: rowCount }, (_, row) => row);
  return { name: 'trace', t: rows.map(timeAt), columns: [{ name: 'cpu', values: rows.map(valueAt) }] };
}

function reduced(trace, phaseAt = (_row) => 0) {
  return reduceTraces([trace], [Int32Array.from(trace.t, (_, row) => phaseAt(row))], ['cpu'])[0];
}

test('a short trace keeps every row, with its clock starting at zero', () => {
  const trace = traceOf(
    3,
    (row) => [5, Number.NaN, 7][row],
    (row) => 1.7e9 + 2 * row,
  );
  const { buckets, columns } = reduced(trace, (row) => row % 2);
  expect(buckets).toEqual([
    [0, 2, 0],
    [2, 4, 1],
    [4, 6, 0],
  ]);
  expect(columns).toEqual([{ name: 'cpu', readings: [5, null, 7] }]);
});

test('a long trace keeps a one-row peak and a one-row trough, where they were', () => {
  const row = fc.integer({ min: 0, max: 19_999 });
  fc.assert(
    fc.property(row, row, (peak, trough) => {
      fc.pre(peak !== trough);
      const { buckets, columns } = reduced(traceOf(20_000, (at) => (at === peak ? 99 : at === trough ? -3 : 1)));
      const readingAt = (at) => columns[0].readings[buckets.findIndex(([from, to]) => from <= at && at < to)];
      expect(buckets).toHaveLength(1000);
      expect(readingAt(peak)[2]).toBe(99);
      expect(readingAt(trough)[0]).toBe(-3);
    }),
    { seed: 1, numRuns: 10 },
  );
});

test('a pause in the clock belongs to no visit', () => {
  const trace = traceOf(
    4000,
    () => 1,
    (row) => (row < 2000 ? row : row + 5000),
  );
  expect(visitsOf(reduced(trace, (row) => Number(row >= 3001)))).toEqual([
    { from: 0, to: 2000, phase: 0 },
    { from: 7000, to: 8001, phase: 0 },
    { from: 8001, to: 9000, phase: 1 },
  ]);
});

test('a clock that never moves gives one bucket', () => {
  expect(
    reduced(
      traceOf(
        5000,
        (row) => row,
        () => 9,
      ),
    ).columns[0].readings,
  ).toEqual([[0, 2499.5, 4999]]);
});

test('of many traces an even choice is kept, without empty ones or columns that are not asked for', () => {
  const traces = Array.from({ length: 101 }, (_, index) => ({ ...traceOf(index && 600, () => 1), name: `${index}` }));
  const kept = reduceTraces(
    traces,
    traces.map(({ t }) => new Int32Array(t.length)),
    [],
  );
  expect([kept.length, kept[0].name, kept.at(-1).name]).toEqual([40, '1', '100']);
  expect([kept[0].buckets.length, kept[0].columns]).toEqual([250, []]);
});
