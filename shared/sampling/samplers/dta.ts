import { growPartition } from '../../models/partition';
import { mean, sum } from '../../numerics/statistics';
import { indexOfLargest, itemsAt } from '../../numerics/vectors';
import type { Point } from '../../space/box';
import { allocate, type RegionFacts } from '../allocate';
import { type Candidate, drawCandidates } from '../candidates';
import { errorsOf, type Guide, guidesFor } from '../guide';
import { regionErrors } from '../region-error';
import { regionsOf } from '../regions';
import { growingBatch, type Sampler } from '../sampler';
import { isTooEarly, spreadOut } from '../spread';
import { CAUTION, type Survey } from '../survey';
import { VarianceLedger } from '../variance-ledger';

const GROWTH = 0.2;
/** A region may take this many times its share, when the guides would learn more there than elsewhere. */
const LEEWAY = 2;
/** Measuring a point also settles its own noise. That teaches nothing of the others, so it counts in part. */
const OWN_SHARE = 0.5;
/** As a fraction of the mean cost, so that a free configuration is not infinitely attractive. */
const MIN_COST = 0.01;
/** Beyond this, a power of a cost could overflow, and the cheapest candidate wins anyway. */
const MAX_COST_POWER = 50;

/** What one region may still take. Its candidates share it. */
interface Quota {
  left: number;
}

/**
 * Guided DTA. Algorithms 2 and 3 share the batch among the regions of a fresh tree, as in the paper.
 * Within the shares, a Gaussian process picks the points that teach it most, where the paper draws at random.
 */
export const dta: Sampler = {
  batchSize: (_problem, sampleCount) => growingBatch(sampleCount, GROWTH),

  propose(survey, count) {
    if (isTooEarly(survey)) return { points: spreadOut(survey, count) };
    const guides = guidesFor(survey);
    const candidates = drawCandidates(survey, guides, count);
    const batch = Math.min(count, candidates.length);
    const points = batch === 0 ? [] : pick(survey, guides, candidates, quotasOf(survey, candidates, batch), batch);
    return { points, errors: errorsOf(survey, guides) };
  },
};

/** For each candidate, its region's share of the batch. */
function quotasOf(
  { observations, encoding, problem }: Survey,
  candidates: readonly Candidate[],
  batch: number,
): Quota[] {
  const { data } = observations[0];
  const tree = growPartition({ ...data, targets: observations.map((metric) => metric.data.targets) });
  const errors = regionErrors(observations, regionsOf(tree, encoding, data.rows));
  const rows = candidates.map(({ row }) => row);
  const regions = regionsOf(tree, encoding, rows);
  const facts = regions.map(({ members }, index) => factsOf(itemsAt(candidates, members), errors[index]));

  const quotas: Quota[] = [];
  for (const [index, share] of allocate(facts, problem.sampler.weights, batch).entries()) {
    const quota = { left: LEEWAY * share };
    for (const member of regions[index].members) quotas[member] = quota;
  }
  return quotas;
}

function factsOf(candidates: readonly Candidate[], error: number): RegionFacts {
  const size = sum(candidates.map(({ represents }) => represents));
  const meanOf = (fact: 'cost' | 'chance'): number =>
    sum(candidates.map((candidate) => candidate.represents * candidate[fact])) / (size || 1);
  return { error, size, cost: meanOf('cost'), chance: meanOf('chance'), room: candidates.length };
}

/** Greedily, each time the candidate that most lowers the weighted variance over the space, for what it costs. */
function pick(
  survey: Survey,
  guides: readonly Guide[],
  candidates: readonly Candidate[],
  quotas: Quota[],
  batch: number,
): Point[] {
  const rows = candidates.map(({ row }) => row);
  const ledgers = guides.map(({ posterior }, metric) => {
    const weights = candidates.map(({ stakes, represents }) => stakes[metric] * represents);
    return new VarianceLedger(posterior, rows, weights);
  });
  const appeals = appealsOf(survey, candidates);

  return Array.from({ length: batch }, () => {
    const gains = gainsOf(ledgers, candidates);
    const best = indexOfLargest(gains.map((gain, index) => (quotas[index].left > 0 ? gain * appeals[index] : -1)));
    quotas[best].left--;
    quotas[best] = { left: 0 };
    for (const ledger of ledgers) ledger.pick(best);
    return candidates[best].point;
  });
}

/** What measuring each candidate teaches about the others, and settles about itself, over all metrics. */
function gainsOf(ledgers: readonly VarianceLedger[], candidates: readonly Candidate[]): number[] {
  const gains = candidates.map(() => 0);
  for (const [metric, ledger] of ledgers.entries()) {
    const [lessons, variances] = [ledger.lessons(), ledger.variances()];
    for (let index = 0; index < gains.length; index++) {
      gains[index] += lessons[index] + OWN_SHARE * candidates[index].stakes[metric] * variances[index];
    }
  }
  return gains;
}

/** Each candidate's gain is multiplied by this: less where it may fail and, with a cost weight, where it is dear. */
function appealsOf({ problem }: Survey, candidates: readonly Candidate[]): number[] {
  const meanCost = mean(candidates.map(({ cost }) => cost)) || 1;
  const power = Math.min(problem.sampler.weights.cost, MAX_COST_POWER);
  return candidates.map(({ chance, cost }) => chance ** CAUTION / Math.max(cost / meanCost, MIN_COST) ** power);
}
