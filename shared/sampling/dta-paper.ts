import { growPartition, type Partition, WHOLE_SPACE } from '../models/regressors/tree';
import { clamp, mean } from '../numerics/statistics';
import type { Box, Point } from '../space/box';
import { allocate, type RegionSummary, regionErrors, regionsOf } from './regions';
import type { Sampler } from './sampler';
import type { SamplingRound } from './sampling-round';

/** The paper's b: the deployments in each iteration. It is raised where the budget would take over `MAX_ROUNDS`. */
const BATCH = 10;
const MAX_ROUNDS = 50;
/** How many of a region's points its mean cost and chance are taken from. */
const PROBES = 50;

/** Lines 4 and 5 of Algorithm 1, as published by Giannakopoulos et al. Its state is the tree. */
export const dtaPaper: Sampler = {
  batchSize: ({ budget }) => Math.ceil(clamp(BATCH, budget.deployments / MAX_ROUNDS, budget.deployments / 2)),

  propose(round, count, state) {
    if (round.observations.length === 0) return { points: round.draw(count) };
    const tree = partition(round, (state as Partition | undefined) ?? WHOLE_SPACE);
    return { points: sample(round, tree, count), state: tree };
  },
};

/** Algorithm 2: each leaf is split once in each round. */
function partition({ observations }: SamplingRound, tree: Partition): Partition {
  const targets = observations.map(({ data }) => data.targets);
  return growPartition({ ...observations[0].data, targets }, { maxDepth: 1 }, tree);
}

/** Algorithm 3. */
function sample(round: SamplingRound, tree: Partition, batch: number): Point[] {
  const regions = regionsOf(tree, round.encoding, round.observations[0].data.rows);
  const errors = regionErrors(round.observations, regions);
  const summaries = regions.map(({ box }, index) => summarise(round, box, errors[index], batch));
  const shares = allocate(summaries, round.problem.sampler.weights, batch);
  return regions.flatMap(({ box }, index) => (shares[index] > 0 ? round.draw(shares[index], box) : []));
}

function summarise(round: SamplingRound, box: Box, error: number, batch: number): RegionSummary {
  const free = round.drawUniformly(Math.max(batch, PROBES), box);
  if (free.length === 0) return { error: 0, size: 0, cost: 0, chance: 0, room: 0 };
  return {
    error,
    size: round.space.roughSize(box),
    cost: mean(round.costsAt(free)),
    chance: mean(round.chancesAt(free)),
    room: free.length,
  };
}
