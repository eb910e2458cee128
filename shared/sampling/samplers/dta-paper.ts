import { growPartition, type Partition, WHOLE_SPACE } from '../../models/partition';
import { clamp, mean } from '../../numerics/statistics';
import type { Box, Point } from '../../space/box';
import { allocate, type RegionFacts } from '../allocate';
import { costsAt } from '../cost';
import { regionErrors } from '../region-error';
import { regionsOf } from '../regions';
import type { Sampler } from '../sampler';
import type { Survey } from '../survey';

/** The paper's b. */
const BATCH = 10;
const MAX_ROUNDS = 50;
/** How many of a region's points its mean cost and chance are taken from. */
const PROBES = 50;

/** Lines 4 and 5 of Algorithm 1, as published by Giannakopoulos et al. Its state is the tree. */
export const dtaPaper: Sampler = {
  batchSize: ({ budget }) => Math.ceil(clamp(BATCH, budget.deployments / MAX_ROUNDS, budget.deployments / 2)),

  propose(survey, count, state) {
    if (survey.observations.length === 0) return { points: survey.draw(count) };
    const tree = partition(survey, (state as Partition | undefined) ?? WHOLE_SPACE);
    return { points: sample(survey, tree, count), state: tree };
  },
};

/** Algorithm 2: each leaf is split once in each round. */
function partition({ observations }: Survey, tree: Partition): Partition {
  const targets = observations.map(({ data }) => data.targets);
  return growPartition({ ...observations[0].data, targets }, { maxDepth: 1 }, tree);
}

/** Algorithm 3. */
function sample(survey: Survey, tree: Partition, batch: number): Point[] {
  const regions = regionsOf(tree, survey.encoding, survey.observations[0].data.rows);
  const errors = regionErrors(survey.observations, regions);
  const facts = regions.map(({ box }, index) => factsOf(survey, box, errors[index], batch));
  const shares = allocate(facts, survey.problem.sampler.weights, batch);
  return regions.flatMap(({ box }, index) => (shares[index] > 0 ? survey.draw(shares[index], box) : []));
}

function factsOf(survey: Survey, box: Box, error: number, batch: number): RegionFacts {
  const free = survey.drawUniformly(Math.max(batch, PROBES), box);
  if (free.length === 0) return { error: 0, size: 0, cost: 0, chance: 0, room: 0 };
  return {
    error,
    size: survey.space.roughSize(box),
    cost: mean(costsAt(survey, free)),
    chance: mean(survey.chancesAt(free)),
    room: free.length,
  };
}
