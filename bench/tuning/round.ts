import { planRound } from '../../shared/loop/plan-round';
import { Random } from '../../shared/numerics/random';
import { median, sum } from '../../shared/numerics/statistics';
import type { Configuration, Dimension } from '../../shared/space/dimension';
import { Space } from '../../shared/space/space';
import type { Measurement, Sample } from '../../shared/study/sample';
import { DEFAULT_SAMPLER, type Problem } from '../../shared/study/study';
import { markdownTable } from '../markdown';
import type { Part } from './part';

const SAMPLES = 100;
const VERIFY = 6;
const MOST_SEEDS = 3;

/** Every fourth is a category. */
const DIMENSIONS = Array.from(
  { length: 100 },
  (_, axis): Dimension =>
    axis % 4 === 3
      ? { name: `x${axis}`, kind: 'categories', values: ['a', 'b', 'c'] }
      : { name: `x${axis}`, kind: 'range', range: { first: 1, step: 1, scale: 1, count: 1000 } },
);

/** The processor time of one round among 100 dimensions, of which five set the time and two make a third fail. */
export const measureRound: Part = async (_folder, seeds) => {
  const stages = { Searching: 2 * SAMPLES, Verifying: SAMPLES + VERIFY };
  const rows = Object.entries(stages).map(([stage, budget]) => {
    const seconds = seeds.slice(0, MOST_SEEDS).map((seed) => timeRound(budget, seed));
    return [stage, ...[median(seconds), Math.max(...seconds)].map((each) => `${each.toFixed(2)} s`)];
  });
  return markdownTable(
    [`One round at ${SAMPLES} samples and ${DIMENSIONS.length} dimensions`, 'Median', 'Longest'],
    rows,
  );
};

function timeRound(deployments: number, seed: number): number {
  const problem: Problem = {
    name: 'wide',
    space: { dimensions: DIMENSIONS, constraints: [] },
    metrics: [{ name: 'time', better: 'lower' }],
    budget: { deployments },
    goal: { direction: 'minimize', objective: 'time', require: [], given: {}, verify: VERIFY },
    seed,
    sampler: DEFAULT_SAMPLER,
    include: [],
    parallel: 1,
  };
  const space = new Space(problem.space);
  const samples = space.draw(new Random(seed, 'wide'), SAMPLES).map((point): Sample => {
    const configuration = space.configurationAt(point);
    return { configuration, purpose: 'explore', round: 1, ...measure(configuration) };
  });
  // The first check of a study needs no model, so the round that is timed comes after it.
  const ran = samples.find(({ status }) => status === 'ok') as Sample;
  samples[SAMPLES - 1] = { ...ran, purpose: 'verify' };
  const { state } = planRound(problem, [], undefined);
  const before = process.cpuUsage();
  planRound(problem, samples, state);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1e6;
}

function measure({ x0, x1, x2, x4, x5, x6, x7 }: Configuration): Measurement {
  if (Number(x6) > 950 || x7 === 'c') return { status: 'failed', metrics: {}, repeats: {} };
  const time = 1 + sum([x0, x1, x2, x4, x5].map((value) => (Number(value) / 500 - 1) ** 2));
  return { status: 'ok', metrics: { time }, repeats: {} };
}
