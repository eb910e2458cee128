import { Random } from '../../shared/numerics/random';
import { indexesBelow } from '../../shared/numerics/vectors';
import { Space } from '../../shared/space/space';
import type { Sample } from '../../shared/study/sample';
import { DEFAULT_SAMPLER, type Problem } from '../../shared/study/study';

const DIMENSIONS = 10;
const NOISE = 0.03;

/** Ten dimensions of `levels` values each, and uniform samples of a time with an interaction, a cliff and noise. */
export function madeUpStudy(levels: number, sampleCount: number): { problem: Problem; samples: Sample[] } {
  const values = indexesBelow(levels).map((level) => level + 1);
  const dimensions = indexesBelow(DIMENSIONS).map((axis) => ({ name: `x${axis}`, kind: 'numbers' as const, values }));
  const problem: Problem = {
    name: 'made-up',
    space: { dimensions, constraints: [] },
    metrics: [{ name: 'time', better: 'lower' }],
    budget: { deployments: 2 * sampleCount },
    seed: 1,
    sampler: DEFAULT_SAMPLER,
    include: [],
    parallel: 1,
  };
  const [space, random] = [new Space(problem.space), new Random(1)];
  const samples = space.draw(random, sampleCount).map((point): Sample => {
    const [nodes, cores, size, memory, threads, batch] = point.map((level) => values[level] / levels);
    const work = (size / (nodes * Math.sqrt(cores))) * (memory < size / 2 ? 2 : 1);
    const time = (1 + work + Math.abs(threads - cores) + 0.2 * batch) * Math.exp(NOISE * random.normal());
    return {
      configuration: space.configurationAt(point),
      purpose: 'explore',
      round: 1,
      status: 'ok',
      metrics: { time },
      repeats: {},
    };
  });
  return { problem, samples };
}
