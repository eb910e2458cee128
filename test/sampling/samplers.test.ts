import { configurationKey } from '../../shared/space/dimension';
import { SAMPLER_NAMES } from '../../shared/study/study';
import { measuring, problemOf, spaceOf } from '../support/problems';
import { runStudy, samplerOf } from './study';

const CLUSTER = { nodes: { to: 16 }, cores: [1, 2, 4, 8], heap: { to: 16 } };
const clusterTime = measuring(({ nodes, cores }) => 3 + 100 / (nodes * cores));
const countDifferent = (configurations) => new Set(configurations.map(configurationKey)).size;

describe.each(SAMPLER_NAMES)('the sampler %s', (name) => {
  const problemWith = (dimensions, deployments, rest = {}) =>
    problemOf(dimensions, deployments, { sampler: samplerOf(name), ...rest });

  test.each([1, 2, 3])('deploys all 6 of 6 configurations, 3 at a time, from seed %i', (seed) => {
    const { configurations } = runStudy(
      problemWith({ nodes: [1, 2, 3], cores: [1, 2] }, 6, { parallel: 3, seed }),
      clusterTime,
    );
    expect([configurations.length, countDifferent(configurations)]).toEqual([6, 6]);
  });

  test('deploys each configuration once when the budget is larger than the space', () => {
    const { configurations, last } = runStudy(problemWith({ nodes: { to: 7 }, cores: [1, 2, 4] }, 50), clusterTime);
    expect([configurations.length, countDifferent(configurations), last.exhausted]).toEqual([21, 21, 'space']);
  });

  test('spends its budget exactly, within the constraints, and alike from the same seed', () => {
    const problem = problemWith(CLUSTER, 31, { space: spaceOf(CLUSTER, ['nodes * cores <= 32', 'heap % 4 == 0']) });
    const { configurations } = runStudy(problem, clusterTime);
    expect([configurations.length, countDifferent(configurations)]).toEqual([31, 31]);
    expect(configurations.filter(({ nodes, cores, heap }) => nodes * cores > 32 || heap % 4 !== 0)).toEqual([]);
    expect(runStudy(problem, clusterTime).configurations).toEqual(configurations);
    expect(runStudy({ ...problem, seed: 2 }, clusterTime).configurations).not.toEqual(configurations);
  });

  test('gives a conditional dimension a value only while it is active', () => {
    const dimensions = {
      codec: ['none', 'zstd'],
      level: { values: { to: 19 }, when: 'codec == "zstd"' },
      shift: [-2, 0, 2],
    };
    const { configurations } = runStudy(
      problemWith(dimensions, 30),
      measuring(({ level = 0, shift }) => level - 5 + shift),
    );
    expect(countDifferent(configurations)).toBe(30);
    expect(configurations.filter(({ codec, level }) => (codec === 'zstd') !== (level !== undefined))).toEqual([]);
  });

  test('takes a space of 10¹² with a dimension of a million values, and two metrics', () => {
    const metrics = [
      { name: 'time', better: 'lower' },
      { name: 'errors', better: 'lower' },
    ];
    const problem = problemWith({ rows: { to: 1e6 }, a: { to: 1000 }, b: { to: 1000 } }, 14, { metrics });
    expect(
      countDifferent(
        runStudy(
          problem,
          measuring(({ rows, a }) => ({ time: rows / a, errors: 0 })),
        ).configurations,
      ),
    ).toBe(14);
  });

  test('deploys what is included first, and fills whole waves', () => {
    const include = [{ nodes: 3, cores: 2, heap: 5 }];
    const { samples, batches } = runStudy(problemWith(CLUSTER, 24, { include, parallel: 4 }), clusterTime);
    expect(samples.filter(({ purpose }) => purpose === 'include')).toEqual([
      expect.objectContaining({ configuration: include[0] }),
    ]);
    expect(samples[0].purpose).toBe('include');
    expect(batches.filter((batch) => batch % 4 !== 0)).toEqual([]);
  });

  test('never deploys a reused configuration again, and takes reused ones from outside the space', () => {
    const reused = [
      { nodes: 1, codec: 'a' },
      { nodes: 2, codec: 'b' },
      { nodes: 64, codec: 'a' },
      { nodes: 3, codec: 'gone' },
      { nodes: 2 },
    ].map((configuration) => ({
      configuration,
      purpose: 'reuse',
      round: 0,
      status: 'ok',
      metrics: { time: configuration.nodes },
      repeats: {},
    }));
    const { configurations } = runStudy(
      problemWith({ nodes: [1, 2, 4], codec: ['a', 'b'] }, 10),
      measuring(({ nodes }) => nodes),
      reused,
    );
    expect(configurations.map(({ nodes, codec }) => `${nodes}${codec}`).sort()).toEqual(['1b', '2a', '4a', '4b']);
  });

  test('goes on when nothing has worked yet', () => {
    expect(
      countDifferent(
        runStudy(
          problemWith(CLUSTER, 15),
          measuring(() => 'infeasible'),
        ).configurations,
      ),
    ).toBe(15);
  });

  test('samples ever less where memory is under twice the data', () => {
    const dimensions = { memory: { to: 32 }, data: { to: 16 }, threads: [1, 2, 4] };
    const measure = measuring(({ memory, data, threads }) =>
      memory < 2 * data ? 'infeasible' : data / threads + 20 / memory,
    );
    const { samples } = runStudy(problemWith(dimensions, 60), measure);
    // Half of this space is infeasible.
    expect(samples.slice(30).filter(({ status }) => status !== 'ok').length).toBeLessThanOrEqual(6);
  });

  test('stops once the held-out error meets the target', () => {
    const { samples, last } = runStudy(
      problemWith(CLUSTER, 0, { budget: { deployments: 200, targetError: 0.15 } }),
      clusterTime,
    );
    expect(last.exhausted).toBe('target-error');
    expect(last.errors.time).toBeLessThanOrEqual(0.15);
    expect(samples.length).toBeLessThan(100);
  });
});
