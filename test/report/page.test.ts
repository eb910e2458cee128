import { cutsOf } from '../../shared/advice/conditions';
import { numberAxis, tick, timeAxis } from '../../shared/report/page/charts/axes';
import { sortedBy } from '../../shared/report/page/ui/table';
import { shorten } from '../../shared/report/page/ui/wording';
import { bordersOf, gridOf, regionCorners, regionOf } from '../../shared/report/page/view/grid';
import { Slice } from '../../shared/report/page/view/slice';
import { growsByRatios, stopsOf } from '../../shared/report/page/view/stops';
import { spaceOf } from '../support/problems';
import { HOSTILE } from '../support/reports';

const dimensionOf = (values) => spaceOf({ x: values }).dimensions[0];

const space = spaceOf(
  { nodes: [1, 2, 4], engine: ['btree', 'lsm'], levels: { values: [2, 3], when: 'engine == "lsm"' } },
  ['nodes < 4 || engine == "lsm"'],
);
const [nodes, engine, levels] = space.dimensions;
const samples = [
  { configuration: { nodes: 1, engine: 'lsm', levels: 2 }, status: 'failed' },
  { configuration: { nodes: 2, engine: 'lsm', levels: 3 }, status: 'ok' },
  { configuration: { nodes: 2, engine: 'lsm', levels: 2 }, status: 'ok' },
];
const start = Slice.at({ space, samples }, { nodes: 2, engine: 'btree' });

describe('stops', () => {
  test('a huge range is spread by ratios, and a modest one evenly', () => {
    expect(stopsOf(dimensionOf({ to: 1e9 }), 4)).toEqual([1, 1000, 1e6, 1e9]);
    expect(stopsOf(dimensionOf({ to: 61 }), 4)).toEqual([1, 21, 41, 61]);
  });

  test.each([
    [[1, 2, 4, 8, 16], true],
    [[2, 4, 6, 8], false],
    [[1, 8], false],
    [[0, 1, 10, 100], false],
  ])('whether %j grows by ratios is %s', (values, expected) => {
    expect(growsByRatios(dimensionOf(values))).toBe(expected);
  });
});

describe('a slice', () => {
  test('gains a conditional dimension when its condition comes true', () => {
    expect(start.configuration).toEqual({ nodes: 2, engine: 'btree' });
    expect(start.with(engine, 'lsm').configuration).toEqual({ nodes: 2, engine: 'lsm', levels: 2 });
  });

  test('moves to the most similar sample to show an inactive dimension', () => {
    expect(start.having([levels]).configuration).toEqual(samples[2].configuration);
    expect(Slice.at({ space, samples: [] }, {}).having([levels])).toBeUndefined();
  });

  test('starts inside the space when a reused sample lies outside it', () => {
    expect(Slice.at({ space }, { nodes: 64, engine: 'gone' }).configuration).toEqual({ nodes: 4, engine: 'btree' });
  });
});

describe('the heat map', () => {
  const predictor = {
    smoothed: (_metric, configurations) => configurations.map((each) => 8 / each.nodes + (each.levels ?? 0)),
    feasibility: (configurations) => configurations.map((each) => (each.nodes === 1 ? 0.1 : 1)),
  };
  const rules = [{ conditions: ['nodes <= 1'] }, { conditions: ['nodes > 1'] }];
  const grid = gridOf({ predictor, metric: 'time', rules, samples }, start, [nodes, engine]);

  test('has no value where a constraint is broken, and counts samples by their outcome', () => {
    expect(grid.cells.map(({ value }) => value)).toEqual([8, 4, undefined, 10, 6, 4]);
    expect(grid.cells.map(({ runs }) => runs)).toEqual([false, true, true, false, true, true]);
    expect(grid.cells.map(({ counts }) => counts.ok)).toEqual([0, 0, 0, 0, 2, 0]);
    expect(grid.cells.map(({ counts }) => counts.failed)).toEqual([0, 0, 0, 1, 0, 0]);
  });

  test('draws a border only between regions', () => {
    expect(bordersOf(grid)).toEqual([
      { x1: 0.5, x2: 0.5, y1: -0.5, y2: 0.5 },
      { x1: 0.5, x2: 0.5, y1: 0.5, y2: 1.5 },
    ]);
    expect(regionCorners(grid).map(({ column, row }) => [column, row])).toEqual([
      [0, 1],
      [1, 1],
    ]);
  });

  test.each([
    [[-2.5, 1e-7, 3, 1e21, 1e22]],
    [[true, false]],
    [['a', HOSTILE, 'b\\"\n', 'x is set', '\u0001']],
    [[1, undefined]],
  ])('reads every condition on %j as the rule meant it', (values) => {
    const configurations = values.map((x) => (x === undefined ? {} : { x }));
    for (const { text, holds } of cutsOf(dimensionOf(values), configurations).flat()) {
      expect(configurations.map((each) => regionOf([{ conditions: [text] }], each) === 0)).toEqual(
        configurations.map(holds),
      );
    }
  });
});

describe('axes and labels', () => {
  test('ticks are short, and still differ', () => {
    expect([4096, 1.5e8, 100.25, 1e-5, 0.1 + 0.2, -0].map(tick)).toEqual([
      '4,096',
      '150M',
      '100.25',
      '1e-5',
      '0.3',
      '0',
    ]);
  });

  test('an axis is logarithmic only for positive values that span orders of magnitude', () => {
    expect(numberAxis('x', [2, 900])).toMatchObject({ type: 'log', ticks: [3, 10, 30, 100, 300, 1000] });
    expect(numberAxis('x', [0, 900])).toMatchObject({ type: 'linear', domain: [0, 945] });
    expect(numberAxis('x', [20, 20]).domain).toEqual([19, 21]);
  });

  test('time is ticked in round numbers of a fitting unit', () => {
    const { ticks, tickFormat } = timeAxis(5 * 3600, 500);
    expect(ticks.map(tickFormat)).toEqual(['0 h', '2 h', '4 h']);
  });

  test('a long name keeps both ends, and whole characters', () => {
    expect(shorten('worker[12].install', 9)).toBe('work…tall');
    expect(shorten('😀'.repeat(9), 3)).toBe('😀…😀');
  });
});

test('sorting goes by size, or as people read, with blanks last either way', () => {
  const sorted = (values, direction) =>
    sortedBy(
      values.map((value) => ({ value })),
      ({ value }) => value,
      direction,
    ).map(({ value }) => value);
  expect(sorted([10, undefined, -1, 9.5], 'ascending')).toEqual([-1, 9.5, 10, undefined]);
  expect(sorted(['m2', undefined, 'm10'], 'descending')).toEqual(['m10', 'm2', undefined]);
});
