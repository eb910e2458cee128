import { growPartition, type Partition, WHOLE_SPACE } from '../../models/partition';
import { fitLine } from '../../numerics/least-squares';
import { clamp, mean } from '../../numerics/statistics';
import { itemsAt } from '../../numerics/vectors';
import type { Point } from '../../space/box';
import { featuresOf } from '../../space/encoding';
import { allocate, type RegionFacts } from '../allocate';
import { costsAt } from '../cost';
import { type Region, regionsOf } from '../regions';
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
  const facts = regions.map((region) => factsOf(survey, region, batch));
  const shares = allocate(facts, survey.problem.sampler.weights, batch);
  return regions.flatMap(({ box }, index) => (shares[index] > 0 ? survey.draw(shares[index], box) : []));
}

function factsOf(survey: Survey, region: Region, batch: number): RegionFacts {
  const free = survey.drawUniformly(Math.max(batch, PROBES), region.box);
  if (free.length === 0) return { error: 0, size: 0, cost: 0, chance: 0, room: 0 };
  return {
    error: crossValidatedError(survey, region),
    size: survey.space.size(region.box).count,
    cost: mean(costsAt(survey, free)),
    chance: mean(survey.chancesAt(free)),
    room: free.length,
  };
}

/** The leave-one-out squared error of a line through the region's samples, averaged over the standardised metrics. */
function crossValidatedError({ observations }: Survey, { members }: Region): number {
  const { columns, rows } = observations[0].data;
  const features = members.map((member) => featuresOf(columns, rows[member]));
  const residuals = observations.flatMap(
    ({ data }) => fitLine(features, itemsAt(data.targets, members)).heldOutResiduals,
  );
  return mean(residuals.map((residual) => residual ** 2));
}
