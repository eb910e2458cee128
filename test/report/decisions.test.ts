import fc from 'fast-check';
import { predictorOf } from '../../shared/models/predictor';
import { shortenApart } from '../../shared/report/page/ui/wording';
import { unbeaten } from '../../shared/report/page/view/frontiers';
import { GoalView } from '../../shared/report/page/view/goal';
import { goalOutline } from '../../shared/report/page/view/grid';
import { axisOf, rowsWithin } from '../../shared/report/page/view/sample-filter';
import { describeOrigin } from '../../shared/report/text/origin';
import { withoutFolders } from '../../shared/text/paths';
import { goalOf, measuring, problemOf, samplesOf } from '../support/problems';
import { studyOf } from '../support/reports';

const SEEDED = { seed: 1, numRuns: 100 };

describe('the goal', () => {
  const problem = problemOf({ nodes: [1, 2, 4, 5], load: [1, 2] }, 8, { cost: 'nodes' });
  const timeOf = ({ nodes, load }) => (nodes === 5 ? 'failed' : (40 * load) / nodes);
  const { model } = studyOf(problem, samplesOf(problem, measuring(timeOf)));
  const viewOf = (require) =>
    new GoalView(model, predictorOf(model), {
      goal: goalOf('cost', require, { given: { load: 2 } }),
      alternatives: [],
    });

  test.each([
    ['time <= 30', [['<=', 30]]],
    [
      '30 > time && cost < 9 && time >= 2',
      [
        ['<', 30],
        ['>=', 2],
      ],
    ],
    ['time <= 15 * load', [['<=', 30]]],
    ['time <= 15 * nodes', []],
    ['time <= 30 || cost < 2', []],
    ['time * cost <= 30', []],
  ])('"%s" is drawn as the limits %j', (requirement, limits) => {
    expect(viewOf([requirement]).limitsOn('time').map(Object.values)).toEqual(limits);
  });

  test('tells a miss from a failure, and says nothing of other given values', () => {
    const configurations = [
      [4, 2],
      [1, 2],
      [5, 2],
      [4, 1],
    ].map(([nodes, load]) => ({ nodes, load }));
    expect(
      viewOf(['time <= 50'])
        .judge(configurations)
        .map(({ standing }) => standing),
    ).toEqual(['meets', 'misses', 'fails', 'elsewhere']);
  });

  test("its outline closes along the map's edge, and does not wrap around it", () => {
    const cells = ['misses', 'meets', 'meets', 'unsure'].map((standing, at) => ({
      standing,
      column: at % 2,
      row: at >> 1,
    }));
    expect(goalOutline({ across: { stops: [1, 2] }, cells })).toHaveLength(8);
  });
});

test('a front holds exactly the points that none beats', () => {
  const point = fc.record({ x: fc.nat(5), y: fc.nat(5) });
  const check = (points) => {
    const beats = (one, other) => one.x <= other.x && one.y >= other.y && (one.x < other.x || one.y > other.y);
    const expected = points.filter((each) => !points.some((other) => beats(other, each)));
    expect(new Set(unbeaten(points, 1, -1))).toEqual(new Set(expected));
  };
  fc.assert(fc.property(fc.uniqueArray(point, { selector: ({ x, y }) => 6 * x + y }), check), SEEDED);
});

test('a brushed range keeps exactly the samples between the numbers that it shows', () => {
  const values = fc.uniqueArray(
    fc.integer({ min: -500, max: 1e6 }).map((whole) => whole / 7),
    { minLength: 2 },
  );
  const check = (numbers, one, other) => {
    const rows = [...numbers.map((value) => ({ value })), {}];
    const axis = axisOf('x', rows, ({ value }) => value, { isMeasured: true });
    const range = [Math.min(one, other), Math.max(one, other)];
    const [low, high] = range.map((stop) => axis.stops[stop]);
    expect(rowsWithin(rows, new Map([[axis, range]]))).toEqual(
      rows.filter(({ value }) => value >= low && value <= high),
    );
  };
  fc.assert(fc.property(values, fc.nat(50), fc.nat(50), check), SEEDED);
});

test('shortened names still differ, and show where', () => {
  const names = ['hadoop_terasort_large', 'hadoop_pagerank_large', 'spark'];
  expect(shortenApart(names, 11)).toEqual(['…terasort_…', '…pagerank_…', 'spark']);
  const alike = fc.uniqueArray(
    fc.string({ unit: fc.constantFrom('a', 'b', '_'), minLength: 12, maxLength: 30, size: 'max' }),
  );
  fc.assert(
    fc.property(alike, (texts) => new Set(shortenApart(texts, 8)).size === texts.length),
    SEEDED,
  );
});

test.each([
  ['/home/ann/My Runs/a.csv: Read as CSV.', '…/a.csv: Read as CSV.'],
  ['cannot open "/home/ann/b.db" (../up/c.db, ~/d/e)', 'cannot open "…/b.db" (…/c.db, …/e)'],
  ['    at run (file:///srv/app/main.js:3:1)', '    at run (…/main.js:3:1)'],
  ['dir="/mnt/ssd/data" and dir == "/mnt/hdd/data"', 'dir="/mnt/ssd/data" and dir == "/mnt/hdd/data"'],
  ['</p></div>', '</p></div>'],
  ['https://example.com/a/b gave 12 MB/s, 3 / 4', 'https://example.com/a/b gave 12 MB/s, 3 / 4'],
])('%j is shared as %j', (text, shared) => {
  expect(withoutFolders(text)).toBe(shared);
});

test('an origin names only what was recorded', () => {
  const run = { startedAtMs: Date.UTC(2026, 0, 2, 3, 4), endedAtMs: Date.UTC(2026, 0, 2, 3, 9), hostKinds: ['docker'] };
  expect(describeOrigin({ ...run, hostName: 'lab', drawnBy: '0.2.0' })).toBe(
    'Started 2026-01-02 03:04 UTC · deployed for 5 min on docker hosts · worker lab · drawn by Sonde 0.2.0',
  );
  expect(describeOrigin({ version: '0.2.0', drawnBy: '0.2.0' })).toBe('Sonde 0.2.0');
});
