import fc from 'fast-check';
import { Random } from '../../shared/numerics/random';
import { mean } from '../../shared/numerics/statistics';
import { boxHas, pointKey } from '../../shared/space/box';
import { DimensionGroup } from '../../shared/space/dimension-group';
import { conditionRules, constraintRule } from '../../shared/space/rules';
import { isRefuted, SparseSearch } from '../../shared/space/search';
import { describeSize } from '../../shared/space/size';
import { Space } from '../../shared/space/space';
import { parseStudy } from '../../shared/study/file/parse';

const namesOf = (count) => Array.from({ length: count }, (_, index) => `x${index}`);
const ranges = (count, max) => Object.fromEntries(namesOf(count).map((name) => [name, { min: 1, max }]));
const total = (count) => namesOf(count).join(' + ');
const choose = (from, count) => (count === 0 ? 1 : (from / count) * choose(from - 1, count - 1));

function parsedSpaceOf(space, constraints, include = []) {
  const study = parseStudy({ space, constraints, include, budget: 10, run: 'true' });
  return new Space(study.space, study.include);
}

/** Parsing the constraints would search the space once more, and draw 2,000 configurations from it. */
function spaceOf(space, constraints) {
  return new Space({ ...parsedSpaceOf(space, []).definition, constraints });
}

describe('against brute force, on small spaces with random constraints', () => {
  const { condition } = fc.letrec((tie) => {
    const text = (format, ...parts) => fc.tuple(...parts).map((values) => `(${format(...values)})`);
    const [number, test] = [tie('number'), tie('condition')];
    const infix = (left, operator, right) => `${left} ${operator} ${right}`;
    const unary = fc.constantFrom('-', 'abs', 'floor', 'ceil', 'round', 'sqrt', 'exp', 'log', 'log2', 'log10');
    return {
      number: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom('a', 'b', 'c', 'a', 'b', 'c', '0', '2', '3', '0.3', '1000'),
        text(
          (left, operator, right) => `(0 + ${left}) ${operator} ${right}`,
          number,
          fc.constantFrom('+', '-', '*', '/', '%', '**'),
          number,
        ),
        text((name, operand) => `${name}(${operand})`, unary, number),
        text((name, left, right) => `${name}(${left}, ${right})`, fc.constantFrom('min', 'max', 'pow'), number, number),
        text((when, yes, no) => `${when} ? ${yes} : ${no}`, test, number, number),
      ),
      condition: fc.oneof(
        { maxDepth: 2 },
        { arbitrary: text(infix, number, fc.constantFrom('<', '<=', '>', '>=', '==', '!='), number), weight: 4 },
        fc.constantFrom("(mode == 'x')", "(mode != 'y')", 'flag'),
        text(infix, test, fc.constantFrom('&&', '||', '=='), test),
        text((operand) => `!${operand}`, test),
      ),
    };
  });
  const definitions = fc
    .tuple(fc.array(condition, { minLength: 1, maxLength: 2 }), fc.constantFrom(undefined, 'flag', 'a > 0', 'b < 0.4'))
    .map(([constraints, when]) => ({
      constraints,
      dimensions: [
        { name: 'a', kind: 'range', range: { first: -3, step: 1, scale: 1, count: 10 } },
        { name: 'b', kind: 'range', range: { first: 0, step: 1, scale: 10, count: 7 }, when: "mode != 'z'" },
        { name: 'c', kind: 'numbers', values: [1, 2, 4, 9, 1000], when },
        { name: 'mode', kind: 'categories', values: ['x', 'y', 'z'] },
        { name: 'flag', kind: 'categories', values: [true, false] },
      ],
    }));
  const rulesOf = ({ dimensions, constraints }) => [
    ...conditionRules(dimensions),
    ...constraints.map((source) => constraintRule(dimensions, source)),
  ];
  const gridOf = (box) =>
    box.reduce(
      (points, { low, high }) =>
        points.flatMap((point) => Array.from({ length: high - low + 1 }, (_, level) => [...point, low + level])),
      [[]],
    );
  const keysOf = (points) => points.map(pointKey).sort();

  test('a search of any box counts, lists and draws exactly the valid points', () => {
    const property = fc.property(definitions, fc.nat(9), fc.nat(3), (definition, low, excluded) => {
      const space = new Space(definition as never);
      const box = space.whole.with(0, { low, high: 9 }).with(3, { low: 0, high: 2, excluded: [excluded] });
      const valid = gridOf(space.whole).filter((point) => space.isValid(point));
      const inside = keysOf(valid.filter((point) => boxHas(box, point)));
      const search = new SparseSearch(rulesOf(definition), box, []);
      expect(search.size).toEqual({ count: inside.length, isExact: true });
      expect(keysOf(search.list(Infinity))).toEqual(inside);
      expect(keysOf(search.draw(new Random(1), inside.length, new Set(inside.slice(0, 3))))).toEqual(inside.slice(3));
      expect(isRefuted(rulesOf(definition), space.whole, 1e6)).toBe(valid.length === 0);
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });

  test('a search that runs out of work still has true bounds, and draws only valid points', () => {
    const property = fc.property(definitions, fc.integer({ min: 1, max: 5000 }), (definition, effort) => {
      const space = new Space(definition as never);
      const count = gridOf(space.whole).filter((point) => space.isValid(point)).length;
      const group = new DimensionGroup([0, 1, 2, 3, 4], rulesOf(definition), space.whole, [], effort);
      expect(group.size.least).toBeLessThanOrEqual(count);
      expect(group.size.most).toBeGreaterThanOrEqual(count);
      const drawn = group.size.least > 0 ? Array.from({ length: 10 }, group.source(new Random(1), 10)) : [];
      expect(drawn.filter((point) => !space.isValid(point))).toEqual([]);
    });
    fc.assert(property, { seed: 2, numRuns: 80 });
  });
});

test.each([
  ['a small sum', ranges(4, 100), [`${total(4)} <= 30`], 27_405],
  [
    'a small product',
    { ...ranges(1, 100), b: { min: 1, max: 256 }, c: { min: 1, max: 16_384 } },
    ['x0 * b * c <= 512'],
    11_391,
  ],
  ['a fixed product of huge ranges', ranges(2, 1e9), ['x0 * x1 == 4096'], 13],
  ['many pairs that divide', ranges(10, 100), [0, 2, 4, 6, 8].map((at) => `x${at} % x${at + 1} == 0`), 482 ** 5],
  [
    'a category with a conditional dimension',
    { mode: ['one', 'two'], a: { min: 1, max: 1e6 }, b: { min: 1, max: 1e6, when: "mode == 'two'" } },
    ['a + b == 5000', "mode == 'two' || a == 7"],
    5000,
  ],
])('%s is counted exactly', (_, dimensions, constraints, count) => {
  expect(parsedSpaceOf(dimensions, constraints).size()).toEqual({ count, isExact: true });
});

test.each([
  ['a fixed sum', ranges(4, 100), [`${total(4)} == 100`], choose(99, 3), [25, 25]],
  ['divisibility', ranges(2, 1e6), ['x0 % x1 == 0'], 13_970_034, [536_000, 58_900]],
  ['a branch that blind draws never meet', ranges(2, 1e9), ['x0 == 777 || x1 == 5'], 2e9, [2.5e8, 2.5e8]],
])('%s is estimated within 20%%, and drawn evenly', (_, dimensions, constraints, truth, means) => {
  const space = spaceOf(dimensions, constraints);
  const { count, bounds } = space.size();
  expect([Math.abs(count / truth - 1) < 0.2, bounds]).toEqual([true, undefined]);
  const points = space.draw(new Random(1), 1000);
  expect(new Set(points.filter((point) => space.isValid(point)).map(pointKey)).size).toBe(1000);
  for (const [axis, expected] of means.entries()) {
    expect(Math.abs(mean(points.map((point) => point[axis] + 1)) / expected - 1)).toBeLessThan(0.3);
  }
});

test('a sum of many dimensions has bounds for a size, and draws that favour no dimension', () => {
  const space = spaceOf(ranges(20, 1000), [`${total(20)} == 1000`]);
  const size = space.size();
  expect(size.bounds.least).toBeLessThan(choose(999, 19));
  expect(size.bounds.most).toBeGreaterThan(choose(999, 19));
  expect(describeSize(size)).toMatch(/^at least [\d,]+ and at most \S+ configurations$/);
  const points = space.draw(new Random(1), 500);
  const means = space.dimensions.map((_, axis) => mean(points.map((point) => point[axis] + 1)));
  expect(means.filter((each) => !(each > 20 && each < 100))).toEqual([]);
});

test('a size too large for a number is a bound that JSON can hold', () => {
  expect(JSON.parse(JSON.stringify(spaceOf(ranges(40, 1e9), []).size())).bounds).toEqual({ least: Number.MAX_VALUE });
});

test('a huge space is called empty when that is proved, with the constraints to blame', () => {
  expect(() => parsedSpaceOf(ranges(4, 1e9), ['x0 > 1', 'x1 < 50', `${total(4)} <= 4`])).toThrow(
    'no configuration meets "x0 > 1" and "x0 + x1 + x2 + x3 <= 4" together',
  );
});

test('a search that finds nothing says that it could not tell, and then starts from include', () => {
  const dimensions = { ...ranges(2, 1e7), free: [1, 2, 3] };
  const constraints = ['(x0 * x0 + x1 * 104729) % 10000019 == 642516', '(x0 * x1) % 9999991 == 618809'];
  expect(() => parsedSpaceOf(dimensions, constraints)).toThrow(
    /^constraints: could not tell whether .* under "include"/,
  );
  const space = parsedSpaceOf(dimensions, constraints, [{ x0: 1_234_567, x1: 7_654_321, free: 1 }]);
  expect(space.draw(new Random(1), 5)).toHaveLength(3);
  expect(space.size().bounds.least).toBe(3);
});
