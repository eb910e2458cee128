import { Float64Workspace } from '../../numerics/float64-workspace';
import { minimise, type Objective } from '../../numerics/lbfgs';
import { extent, median } from '../../numerics/statistics';
import { indexesBelow } from '../../numerics/vectors';
import { type Dataset, subsetOf } from '../data/observations';
import { trainWithBounds } from './bounds';
import { HyperparameterLayout } from './hyperparameters';
import { Kernel } from './kernel';
import { type LeaveOneOut, leaveOneOut, negativeLogLikelihood } from './likelihood';
import type { Process } from './posterior';

/** The variances leave out what wild samples were given, so that those still stand out. */
export interface TrainedProcess extends Omit<LeaveOneOut, 'weights'> {
  readonly process: Process;
}

interface TrainingOptions {
  readonly maxSteps: number;
  /** No sample is taken for wild. */
  readonly trustsAll?: boolean;
}

/** The time of an exact fit grows with the cube of this, and its memory with the square. */
export const MAX_TRAINING_ROWS = 2000;

/** Beyond one block, hyperparameters are fitted to a few blocks as though those were independent. */
const MAX_BLOCK_ROWS = 400;
const MAX_BLOCKS = 3;
/** Optimising stops once its steps gain less than this much log probability. */
const TOLERANCE = 0.03;
const MAX_WILD_PASSES = 5;

/** A sample is wild when it lies this many deviations from what all the others predict. */
const WILD_DEVIATIONS = 4;
/**
 * Among few samples, one gross miss inflates every deviation and so hides itself.
 * It is wild too, if it is this many times the median miss.
 */
const WILD_MEDIANS = 5;

/** Fits the hyperparameters by maximum a posteriori, and again if that shows some samples to be wild. */
export function train(data: Dataset, { maxSteps, trustsAll }: TrainingOptions): TrainedProcess {
  if (data.bounds) return trainWithBounds(data, data.bounds, (joined) => train(joined, { maxSteps, trustsAll }));
  const workspace = new Float64Workspace();
  const layout = new HyperparameterLayout(data.columns, data.priorCells);
  const optimise = (noises: readonly number[]): number[] => {
    const blocks = blocksOf({ ...data, noises });
    const objective: Objective = (values, gradient) => {
      const kernel = new Kernel(layout, values, workspace);
      let total = layout.penalty(values, gradient);
      for (const block of blocks) total += negativeLogLikelihood(kernel, block, gradient);
      return total;
    };
    return Array.from(minimise(objective, layout.mostLikely(), { maxSteps, tolerance: TOLERANCE }));
  };
  let hyperparameters = optimise(data.noises);
  const checkWith = (noises: readonly number[]): LeaveOneOut =>
    leaveOneOut(new Kernel(layout, hyperparameters, workspace), { ...data, noises });

  let { noises } = data;
  let check = checkWith(noises);
  for (let pass = 0; pass < MAX_WILD_PASSES && !trustsAll; pass++) {
    const raised = raiseNoiseOfWildest({ ...data, noises }, check);
    if (!raised) break;
    noises = raised;
    check = checkWith(noises);
  }
  if (noises !== data.noises) {
    hyperparameters = optimise(noises);
    check = checkWith(noises);
  }
  const variances = check.variances.map((variance, row) => variance - (noises[row] - data.noises[row]));
  return {
    process: {
      hyperparameters,
      rows: data.rows,
      noises,
      weights: check.weights,
      ...(data.priorCells && { priorCells: data.priorCells }),
    },
    residuals: check.residuals,
    variances,
  };
}

function blocksOf(data: Dataset): Dataset[] {
  const rows = indexesBelow(data.rows.length);
  const blockCount = Math.ceil(rows.length / MAX_BLOCK_ROWS);
  const membersOf = (block: number): number[] => rows.filter((row) => row % blockCount === block);
  return indexesBelow(Math.min(blockCount, MAX_BLOCKS)).map((block) => subsetOf(data, membersOf(block)));
}

/**
 * Gives the wildest samples the noise that explains them, or undefined when none is wild.
 * The less wild wait for the next pass, since a wild sample makes its neighbours look wild too.
 */
function raiseNoiseOfWildest(
  { noises, grossError = Number.POSITIVE_INFINITY }: Dataset,
  { residuals, variances }: LeaveOneOut,
): number[] | undefined {
  const misses = residuals.map(Math.abs);
  const grossLimit = Math.max(grossError, WILD_MEDIANS * median(misses));
  const distances = misses.map((miss, row) => {
    const distance = miss / Math.sqrt(variances[row]);
    return distance >= WILD_DEVIATIONS || (miss >= grossLimit && distance > 2) ? distance : 0;
  });
  const [, farthest] = extent(distances);
  if (farthest === 0) return undefined;
  return noises.map((noise, row) =>
    distances[row] < 0.8 * farthest ? noise : noise + misses[row] ** 2 - variances[row],
  );
}
