import { fitModel } from '../../shared/models/fit-model';
import { predictorOf } from '../../shared/models/predictor';
import { growPartition } from '../../shared/models/regressors/tree';
import { mean, sum } from '../../shared/numerics/statistics';
import { explore } from '../../shared/sampling/explore';
import { allocate, regionsOf } from '../../shared/sampling/regions';
import { boxHas } from '../../shared/space/box';
import { Encoding } from '../../shared/space/encoding';
import { Space } from '../../shared/space/space';
import { measuring, problemOf, spaceOf } from '../support/problems';
import { runStudy, samplerOf } from './study';

describe("on the paper's Figure 3, a plane with a bump at (0.58, 0.22)", () => {
  const axis = Array.from({ length: 50 }, (_, level) => level / 49);
  const fromBump = ({ x1, x2 }) => Math.hypot(x1 - 0.58, x2 - 0.22);
  const surface = measuring((at) => 0.8 * at.x1 + 0.2 * at.x2 + Math.exp(-((fromBump(at) / 0.1) ** 2)));
  const shareNearBump = (name, size) =>
    mean(
      [1, 2, 3].flatMap((seed) => {
        const problem = problemOf({ x1: axis, x2: axis }, 100, { seed, sampler: samplerOf(name, { size }, 10) });
        return runStudy(problem, surface).configurations.map((at) => Number(fromBump(at) < 0.2));
      }),
    );

  // An eighth of the space lies that near.
  test.each(['dta-paper', 'dta'])('%s gathers at the bump with size weight 0, and spreads as it grows', (name) => {
    const [gathered, spread] = [shareNearBump(name, 0), shareNearBump(name, 10)];
    expect(gathered).toBeGreaterThan(0.3);
    expect(spread).toBeLessThan(0.8 * gathered);
  });
});

describe('on a job with a cliff', () => {
  const dimensions = { nodes: { to: 12 }, cores: [1, 2, 4, 8], size: { to: 10 } };
  const timeOf = ({ nodes, cores, size }) => (4 + (30 * size) / (nodes * cores)) * (size > 2 * nodes ? 3 : 1);
  const problemWith = (sampler) => problemOf(dimensions, 50, { sampler, cost: 'nodes * cores' });

  test('guided DTA has under half the squared error of a uniform sample', () => {
    const space = new Space(spaceOf(dimensions));
    const all = space.list().map((point) => space.configurationAt(point));
    const errorOf = (name) => {
      const problem = problemWith(samplerOf(name));
      const predictor = predictorOf(fitModel(problem, runStudy(problem, measuring(timeOf)).samples));
      return mean(predictor.predict('time', all).map(({ value }, row) => (value - timeOf(all[row])) ** 2));
    };
    expect(errorOf('dta')).toBeLessThan(errorOf('uniform') / 2);
  });

  test('the error that a round reports is the one that the model would report', () => {
    const problem = problemOf(dimensions, 20);
    const { samples } = runStudy(problem, measuring(timeOf));
    const { typicalError } = fitModel(problem, samples).fits.time.heldOut;
    expect(explore(problem, samples, undefined, 1).errors.time).toBeCloseTo(typicalError, 6);
  });

  test.each(['dta-paper', 'dta'])('a cost weight makes %s cheaper', (name) => {
    const costAt = (cost) =>
      sum(
        runStudy(problemWith(samplerOf(name, { cost })), measuring(timeOf)).configurations.map(
          ({ nodes, cores }) => nodes * cores,
        ),
      );
    expect(costAt(1)).toBeLessThan(0.95 * costAt(0));
  });
});

test('guided DTA finds a peak near the top of a wide, even range', () => {
  const peak = ({ buffer, threads }) => 10 + 20 * Math.exp(-(((buffer - 800) / 120) ** 2)) + threads;
  const problem = problemOf({ buffer: { to: 1000 }, threads: { to: 8 } }, 30);
  const predictor = predictorOf(fitModel(problem, runStudy(problem, measuring(peak)).samples));
  const checks = [100, 500, 700, 800, 900].map((buffer) => ({ buffer, threads: 4 }));
  const misses = predictor.smoothed('time', checks).map((value, row) => Math.abs(value / peak(checks[row]) - 1));
  expect(Math.max(...misses)).toBeLessThan(0.1);
});

test.each([
  { error: 0, size: 0, cost: 0 },
  { error: 1, size: 0.5, cost: 1000 },
])('guided DTA never repeats itself under the weights %j, with a configuration that is free', (weights) => {
  const problem = problemOf({ nodes: { to: 30 } }, 20, { sampler: samplerOf('dta', weights), cost: 'nodes - 1' });
  const { configurations } = runStudy(
    problem,
    measuring(({ nodes }) => 1 + 9 / nodes),
  );
  expect(new Set(configurations.map(({ nodes }) => nodes)).size).toBe(20);
});

describe('Algorithm 2', () => {
  function regionsFor(definition, surface, limits) {
    const space = new Space(definition);
    const configurations = space.list().map((point) => space.configurationAt(point));
    const encoding = new Encoding(space.dimensions, [], 'linear');
    const rows = configurations.map((configuration) => encoding.encode(configuration));
    const tree = growPartition({ columns: encoding.columns, rows, targets: [configurations.map(surface)] }, limits);
    return { space, regions: regionsOf(tree, encoding, rows) };
  }

  test('splits where one line gives way to another, and no further', () => {
    const { regions } = regionsFor(spaceOf({ nodes: { to: 20 } }), ({ nodes }) => (nodes <= 12 ? 100 - 5 * nodes : 10));
    expect(regions.map(({ box }) => box)).toEqual([[{ low: 0, high: 11 }], [{ low: 12, high: 19 }]]);
  });

  test("a region's box holds its own valid configurations and no others", () => {
    const dimensions = {
      codec: ['none', 'lz4', 'zstd'],
      level: { values: { to: 5 }, when: 'codec != "none"' },
      mode: { values: ['fast', 'safe'], when: 'codec == "zstd"' },
      nodes: { to: 6 },
    };
    const rugged = ({ level = 9, nodes, codec, mode = '' }) =>
      Math.sin(level * nodes * codec.length + mode.charCodeAt(0) || level * nodes);
    const { space, regions } = regionsFor(spaceOf(dimensions, ['nodes != 4']), rugged, { minSide: 3 });
    expect(regions.length).toBeGreaterThan(4);
    for (const { box, members } of regions) {
      expect(space.list().flatMap((point, index) => (boxHas(box, point) ? [index] : []))).toEqual(members);
      expect(space.size(box).count).toBe(members.length);
    }
  });
});

describe('Algorithm 3', () => {
  const region = (facts) => ({ error: 1, size: 1, cost: 1, chance: 1, room: 100, ...facts });
  const byError = { error: 1, size: 0, cost: 0 };

  test('shares a batch by score, and never more than the batch', () => {
    expect(
      allocate(
        [5, 3, 1, 1].map((error) => region({ error })),
        byError,
        7,
      ),
    ).toEqual([3, 2, 1, 1]);
  });

  test('passes on what a full region cannot take', () => {
    expect(allocate([region({ error: 9, room: 2 }), region(), region({ room: 0 })], byError, 10)).toEqual([2, 8, 0]);
  });

  test('still shares when Equation 2 is negative everywhere', () => {
    expect(allocate([region(), region()], { ...byError, cost: 5 }, 4)).toEqual([2, 2]);
  });
});
