import { Random } from '../../shared/numerics/random';

const RESOURCE_OF = { cpu: 'cpu', mem: 'memory', memory: 'memory', disk: 'disk', net: 'network' };

/** From rows such as `{cpu: 90, disk: 3}`, a second apart. A column's first word gives its resource. */
export function traceOf(rows, name = 'trace') {
  return {
    name,
    t: Float64Array.from(rows, (_, row) => row),
    columns: Object.keys(rows[0] ?? {}).map((column) => ({
      name: column,
      resource: RESOURCE_OF[column.split('_')[0]],
      values: Float64Array.from(rows, (row) => row[column]),
    })),
  };
}

export const REGIMES = {
  cpu: { cpu: 90, mem: 500, disk: 5, net: 10 },
  disk: { cpu: 15, mem: 500, disk: 400, net: 10 },
  idle: { cpu: 3, mem: 500, disk: 5, net: 10 },
};

/** Noisy rows for visits such as `[REGIMES.cpu, 40]`. */
export function rowsOf(visits, seed = 1) {
  const random = new Random(seed, 'rows');
  return visits.flatMap(([levels, length]) =>
    Array.from({ length }, () =>
      Object.fromEntries(Object.entries(levels).map(([name, level]) => [name, level * (1 + 0.06 * random.normal())])),
    ),
  );
}

/** cpu, disk and idle in turn, twice over. */
export function threeRegimeRows(length = 30, seed = 1) {
  const cycle = Object.values(REGIMES).map((levels) => [levels, length]);
  return rowsOf([...cycle, ...cycle], seed);
}

/** The names that `threeRegimeRows` should get. */
export function threeRegimeNames(length = 30) {
  const cycle = ['cpu-heavy', 'disk-heavy', 'idle'].flatMap((name) => new Array(length).fill(name));
  return [...cycle, ...cycle];
}

export function csvOf(rows) {
  return [['t', ...Object.keys(rows[0])], ...rows.map((row, t) => [t, ...Object.values(row)])].join('\n');
}

export function agreement(found, expected) {
  return expected.filter((name, row) => found[row] === name).length / expected.length;
}
