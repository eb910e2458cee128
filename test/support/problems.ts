import { Random } from '../../shared/numerics/random';
import { Space } from '../../shared/space/space';
import { DEFAULT_SAMPLER } from '../../shared/study/study';

/** Numbers or categories, by the first value. `{ to: n }` is the whole numbers from 1 to n. */
export function spaceOf(dimensions, constraints = []) {
  const dimensionOf = ([name, values]) => {
    if (values.to) return { name, kind: 'range', range: { first: 1, step: 1, scale: 1, count: values.to } };
    if (values.when) return { ...dimensionOf([name, values.values]), when: values.when };
    return { name, kind: typeof values[0] === 'number' ? 'numbers' : 'categories', values };
  };
  return { dimensions: Object.entries(dimensions).map(dimensionOf), constraints };
}

/** A problem with the one metric `time`. */
export function problemOf(dimensions, deployments, rest = {}) {
  return {
    name: 'test',
    space: spaceOf(dimensions),
    metrics: [{ name: 'time', better: 'lower' }],
    budget: { deployments },
    seed: 1,
    sampler: DEFAULT_SAMPLER,
    include: [],
    parallel: 1,
    ...rest,
  };
}

export function goalOf(objective, require = [], rest = {}) {
  return { direction: 'minimize', objective, require, given: {}, verify: 0, ...rest };
}

/** Stands in for a deployment. `timeOf` gives the time, all the metrics, or the status of a failure. */
export function measuring(timeOf, { noise = 0, seed = 1, ...rest } = {}) {
  const random = new Random(seed, 'noise');
  return (configuration) => {
    const outcome = timeOf(configuration);
    if (typeof outcome === 'string') return { status: outcome, metrics: {}, repeats: {}, ...rest };
    const exact = Object.entries(typeof outcome === 'number' ? { time: outcome } : outcome);
    const metrics = Object.fromEntries(exact.map(([name, value]) => [name, value * Math.exp(noise * random.normal())]));
    return { status: 'ok', metrics, repeats: {}, ...rest };
  };
}

/** The problem's budget, spent on configurations drawn at random. */
export function samplesOf(problem, measure) {
  const space = new Space(problem.space);
  return space.draw(new Random(problem.seed), problem.budget.deployments).map((point) => {
    const configuration = space.configurationAt(point);
    return { configuration, purpose: 'explore', round: 1, ...measure(configuration) };
  });
}
