import { Random } from '../../numerics/random';
import type { ResumableLoop } from '../base/checkpoints';
import type { Crbm } from '../base/model';
import { type Examples, mapParts } from './crbm';
import { CrbmMachine, type GradientSettings } from './machine';

export interface CrbmTraining extends GradientSettings {
  readonly batchSize: number;
  readonly epochs: number;
  /** Training stops after this many epochs without a better held-out error. */
  readonly patience: number;
  /** Whether the held-out error is that of reconstructing the visible units, or of predicting them from the context. */
  readonly judgeBy: 'reconstruct' | 'predict';
}

export interface TrainingState {
  readonly crbm: Crbm;
  readonly velocities: Crbm;
  /** The machine with the lowest held-out error so far: the result. */
  readonly best: Crbm;
  readonly bestError: number;
  readonly staleEpochs: number;
}

const HELD_OUT_EVERY = 5;
const LONGEST_HELD_OUT_STRETCH = 50;
/** An epoch counts as better only if it lowers the held-out error by this share. */
const LEAST_IMPROVEMENT = 0.005;

/**
 * Neighbouring examples overlap, so they are held out in stretches. When there are too few to split, all serve as
 * both parts.
 */
export function holdOut({ values, offsets }: Examples): { training: Examples; heldOut: Examples } {
  const stretch = Math.min(LONGEST_HELD_OUT_STRETCH, Math.floor(offsets.length / (4 * HELD_OUT_EVERY)));
  const part = (isHeldOut: boolean): Examples => ({
    values,
    offsets: offsets.filter(
      (_, at) => stretch === 0 || (Math.floor(at / stretch) % HELD_OUT_EVERY === 2) === isHeldOut,
    ),
  });
  return { training: part(false), heldOut: part(true) };
}

/** Mini-batch CD-k with momentum and early stopping, an epoch a step. */
export function trainingLoop(
  initial: Crbm,
  examples: Examples,
  plan: CrbmTraining,
  seed: number,
): ResumableLoop<TrainingState> {
  const { training, heldOut } = holdOut(examples);
  const machine = new CrbmMachine(initial, Math.min(plan.batchSize, training.offsets.length));
  const heldOutError = (): number => squaredError(machine[plan.judgeBy](heldOut).values, heldOut, initial);
  return {
    name: 'crbm',
    stage: 'crbm',
    steps: plan.epochs,
    start: () => ({
      crbm: initial,
      velocities: mapParts(initial, (table) => table.map((row) => row.map(() => 0))),
      best: initial,
      bestError: heldOutError(),
      staleEpochs: 0,
    }),
    step: (state, epoch) => {
      const random = new Random(seed, 'epoch', epoch);
      machine.restore(state.crbm, state.velocities);
      machine.learn({ values: training.values, offsets: random.shuffle(training.offsets) }, plan, random);
      const error = heldOutError();
      if (!Number.isFinite(error)) return { ...state, staleEpochs: plan.patience };
      const saved = machine.save();
      return error < state.bestError * (1 - LEAST_IMPROVEMENT)
        ? { ...saved, best: saved.crbm, bestError: error, staleEpochs: 0 }
        : { ...state, ...saved, staleEpochs: state.staleEpochs + 1 };
    },
    isFinished: (state) => state.staleEpochs >= plan.patience,
  };
}

function squaredError(estimates: Float32Array, { values, offsets }: Examples, crbm: Crbm): number {
  const [context, visible] = [crbm.toHidden.length - 1, crbm.weights.length];
  let total = 0;
  for (let example = 0; example < offsets.length; example++) {
    for (let unit = 0; unit < visible; unit++) {
      total += (estimates[example * visible + unit] - values[offsets[example] + context + unit]) ** 2;
    }
  }
  return total;
}
