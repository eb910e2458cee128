import fc from 'fast-check';
import { Random } from '../../shared/numerics/random';
import { boxHas, pointKey } from '../../shared/space/box';
import { Space } from '../../shared/space/space';
import { parseStudy } from '../../shared/study/file/parse';

const spaceOf = (space, constraints = []) =>
  new Space(parseStudy({ space, constraints, budget: 1, run: 'true' }).space);
const configurationsOf = (space) => space.list().map((point) => space.configurationAt(point));
const valuesOf = (dimension) => configurationsOf(spaceOf({ x: dimension })).map(({ x }) => x);

test('a range steps in decimal arithmetic, and a factor multiplies', () => {
  expect(valuesOf({ min: 0, max: 0.5, step: 0.1 })).toEqual([0, 0.1, 0.2, 0.3, 0.4, 0.5]);
  expect(valuesOf({ min: -1, max: 4, step: 2 })).toEqual([-1, 1, 3]);
  expect(valuesOf({ min: 1e-5, max: 1e-2, factor: 10 })).toEqual([0.00001, 0.0001, 0.001, 0.01]);
  expect(valuesOf([8, 1, 2])).toEqual([1, 2, 8]);
});

test('a conditional dimension makes no duplicates while it is inactive, wherever it is declared', () => {
  const space = spaceOf({ threads: { values: [1, 2, 4], when: "codec == 'xz'" }, codec: ['gzip', 'xz'] }, [
    'threads <= 2',
  ]);
  expect(configurationsOf(space)).toEqual([
    { codec: 'gzip' },
    { threads: 1, codec: 'xz' },
    { threads: 2, codec: 'xz' },
  ]);
  expect(space.isValid(space.pointOf({ codec: 'gzip', threads: 1 }))).toBe(false);
});

test("a region's size counts valid configurations only", () => {
  const space = spaceOf({ nodes: { min: 1, max: 16 }, cores: [1, 2, 4, 8], heap: { min: 1, max: 8 } }, [
    'nodes * cores <= 32',
    'heap % 4 == 0',
  ]);
  expect(space.size()).toEqual({ count: (16 + 16 + 8 + 4) * 2, isExact: true });
  expect(space.size(space.whole.with(0, { low: 8, high: 15 })).count).toBe((8 + 8) * 2);
});

describe('a space of a billion configurations', () => {
  const side = { min: 1, max: 1000 };
  const space = spaceOf({ a: side, b: side, c: side }, ['a <= b', 'c % 4 == 0']);

  test('is counted exactly, and roughly for the samplers', () => {
    expect(space.size()).toEqual({ count: 500_500 * 250, isExact: true });
    expect(Math.abs(space.roughSize() / (500_500 * 250) - 1)).toBeLessThan(0.15);
  });

  test('gives different valid points of any box, and none that is taken', () => {
    const property = fc.property(fc.nat(), fc.integer({ min: 0, max: 900 }), (seed, low) => {
      const box = space.whole.with(0, { low, high: low + 50 });
      const taken = new Set(space.draw(new Random(seed), 5, box).map(pointKey));
      const points = space.draw(new Random(seed), 20, box, taken);
      expect(new Set([...taken, ...points.map(pointKey)]).size).toBe(25);
      const isValid = ({ a, b, c }) => a <= b && c % 4 === 0;
      return points.every((point) => boxHas(box, point) && isValid(space.configurationAt(point)));
    });
    fc.assert(property, { seed: 3, numRuns: 20 });
  });

  test('is still sampled when one configuration in a million is valid', () => {
    const diagonal = spaceOf({ a: side, b: side, c: side }, ['a == b', 'b == c']);
    const points = diagonal.draw(new Random(1), 5);
    expect(points.map((point) => new Set(point).size)).toEqual([1, 1, 1, 1, 1]);
    expect(diagonal.size().count).toBe(1000);
  });

  test('may be one dimension', () => {
    const line = spaceOf({ bytes: { min: 1, max: 1e9 } });
    expect(line.size()).toEqual({ count: 1e9, isExact: true });
    expect(line.pointOf({ bytes: 123_456_789 })).toEqual([123_456_788]);
  });
});
