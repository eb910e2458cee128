import { Random } from '../../shared/numerics/random';
import { type Dimension, levelCount, levelOf, valueAt } from '../../shared/space/dimension';
import { describeSize } from '../../shared/space/size';
import { admitGiven, Space } from '../../shared/space/space';
import { parseProblem } from '../../shared/study/file/parse';

function spaceOf(space: object, keys: object = {}): Space {
  return new Space(parseProblem({ space, budget: 10, ...keys }).space);
}

function dimensionOf(x: object): Dimension {
  return spaceOf({ x }).dimensions[0];
}

/** Each from a draw of its own, so that none is drawn for lack of others. */
function drawsOf(space: Space, name: string): number[] {
  const random = new Random(1);
  return Array.from({ length: 200 }, () => space.configurationAt(space.draw(random, 1)[0])[name] as number);
}

test.each([
  { min: 0, max: 1 },
  { min: -3.7, max: 0.000005 },
  { min: 0.000005, max: 1.000005 },
  { min: 1e6, max: 1e6 + 1 },
  { min: 1e-30, max: 1e30, scale: 'log' },
  { min: 0.001, max: 1, scale: 'log' },
])('the levels of the continuous range %j ascend from end to end, and read back', (range) => {
  const dimension = dimensionOf({ ...range, step: 'any' });
  const last = levelCount(dimension) - 1;
  const random = new Random(1);
  const levels = [0, last - 1, ...Array.from({ length: 1000 }, () => random.below(last))];
  const value = (level: number): number => valueAt(dimension, level) as number;
  expect(
    levels.filter((level) => levelOf(dimension, value(level)) !== level || value(level) >= value(level + 1)),
  ).toEqual([]);
  expect([value(0), value(last)]).toEqual([range.min, range.max]);
});

test('a continuous range holds every number between its ends, and deploys a named one as it is written', () => {
  const x = { min: 0.001, max: 1, step: 'any', scale: 'log' };
  const space = spaceOf({ x }, { baseline: { x: 0.123456789 }, include: [{ x: 0.1 }, { x: 0.00314159265 }] });
  for (const value of [0.123456789, 0.1, 0.00314159265, 0.25]) {
    expect(space.configurationAt(space.validPointOf({ x: value }))).toEqual({ x: value });
  }
  expect([0.7777777, 1.0001, 0, '0.5'].map((value) => space.validPointOf({ x: value }) !== undefined)).toEqual([
    true,
    false,
    false,
    false,
  ]);
  expect(admitGiven(space.definition, { x: 0.7777777 }).dimensions[0]).toMatchObject({ values: [0.7777777] });
  expect(describeSize(space.size())).toBe('infinitely many configurations');
});

test('constraints hold on continuous ranges, even when they leave only a line', () => {
  const share = { min: 0, max: 1, step: 'any' };
  const space = spaceOf({ a: share, b: share }, { constraints: 'a + b == 1' });
  const drawn = space.draw(new Random(1), 20).map((point) => space.configurationAt(point));
  expect(drawn).toHaveLength(20);
  for (const { a, b } of drawn) expect(Number(a) + Number(b)).toBeCloseTo(1, 9);
});

test.each([
  [{ min: 4, max: 512 }, 45],
  [{ min: 1, max: 1e8 }, 1e4],
  [{ min: 8, max: 800, step: 8 }, 80],
  [{ min: 0.0001, max: 1, step: 'any' }, 0.01],
])('about half of what is drawn from %j by ratio is below %d', (range, middle) => {
  const values = drawsOf(spaceOf({ x: { ...range, scale: 'log' } }), 'x');
  expect(values.filter((value) => value < middle).length / values.length).toBeCloseTo(0.5, 0.7);
  expect(values.every(Number.isInteger)).toBe(Number.isInteger(range.min));
});

test('a range spread by ratio keeps every whole number, and weighs each half of its ratio alike', () => {
  const space = spaceOf({ x: { min: 1, max: 99, scale: 'log' } });
  expect(space.size()).toEqual({ count: 99, isExact: true });
  expect(space.roughSize([{ ...space.whole[0], high: 8 }])).toBeCloseTo(49.5);
});

test.each([
  [{ min: 0, max: 9, scale: 'log' }, {}, /space.x: needs min above zero/],
  [{ min: 0.1, max: 9, scale: 'log' }, {}, /add "step: any"/],
  [{ min: 1, max: 9, step: 'all' }, {}, /space.x.step: must be a number, or "any"/],
  [{ min: 1, max: 9, scale: 'logs' }, {}, /Did you mean "log"/],
  [{ min: 1, max: 9, scale: 'log', factor: 2 }, {}, /both scale and factor/],
  [{ min: 1, max: 1 + 1e-12, step: 'any' }, {}, /too narrow/],
  [{ min: -1e308, max: 1e308, step: 'any' }, {}, /Use another unit/],
  [{ min: 0, max: 1, step: 'any' }, { baseline: { x: 2 } }, /"x" is never 2. Its values are the numbers from 0 to 1/],
  [{ min: 0, max: 1, step: 'any' }, { include: [{ x: 1e-9 }] }, /include\[0\].x: 1e-9 is too near to 0/],
])('%j with %j is refused', (x, keys, message) => {
  expect(() => spaceOf({ x }, keys)).toThrow(message);
});
