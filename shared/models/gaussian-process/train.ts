import { Float64Workspace } from '../../numerics/float64-workspace';
import { minimise } from '../../numerics/lbfgs';
import { indexesBelow } from '../../numerics/vectors';
import { type Dataset, subsetOf } from '../regressor';
import { Layout } from './hyperparameters';
import { Kernel } from './kernel';
import { type LeaveOneOut, leaveOneOut, surprise } from './likelihood';
import type { Process } from './posterior';
import { distrustWildest } from './wild';

/** The variances leave out what wild samples were given, so that those still stand out. */
export interface Training extends Omit<LeaveOneOut, 'weights'> {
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
/** In nats. */
const TOLERANCE = 0.03;
const MAX_WILD_PASSES = 5;

/** Fits the hyperparameters by maximum a posteriori, and again if that shows some samples to be wild. */
export function train(data: Dataset, { maxSteps, trustsAll }: TrainingOptions): Training {
  const workspace = new Float64Workspace();
  const layout = new Layout(data.columns);
  let hyperparameters = optimise(workspace, layout, data, maxSteps);
  const checkWith = (noises: readonly number[]): LeaveOneOut =>
    leaveOneOut(workspace, new Kernel(layout, hyperparameters, workspace), { ...data, noises });

  let { noises } = data;
  let check = checkWith(noises);
  for (let pass = 0; pass < MAX_WILD_PASSES && !trustsAll; pass++) {
    const raised = distrustWildest({ ...data, noises }, check);
    if (!raised) break;
    noises = raised;
    check = checkWith(noises);
  }
  if (noises !== data.noises) {
    hyperparameters = optimise(workspace, layout, { ...data, noises }, maxSteps);
    check = checkWith(noises);
  }
  const variances = check.variances.map((variance, row) => variance - (noises[row] - data.noises[row]));
  return {
    process: { hyperparameters, rows: data.rows, noises, weights: check.weights },
    residuals: check.residuals,
    variances,
  };
}

function optimise(workspace: Float64Workspace, layout: Layout, data: Dataset, maxSteps: number): number[] {
  const rows = indexesBelow(data.rows.length);
  const blockCount = Math.ceil(rows.length / MAX_BLOCK_ROWS);
  const membersOf = (block: number): number[] => rows.filter((row) => row % blockCount === block);
  const blocks = indexesBelow(Math.min(blockCount, MAX_BLOCKS)).map((block) => subsetOf(data, membersOf(block)));
  const objective = (values: Float64Array, gradient: Float64Array): number => {
    const kernel = new Kernel(layout, values, workspace);
    let total = layout.penalty(values, gradient);
    for (const block of blocks) total += surprise(workspace, kernel, block, gradient);
    return total;
  };
  return Array.from(minimise(objective, layout.mostLikely(), { maxSteps, tolerance: TOLERANCE }));
}
