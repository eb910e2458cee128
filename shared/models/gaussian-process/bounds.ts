// A Gaussian process that also learns from lower bounds: Tobit regression, by expectation propagation (Groot and Lucas,
// 2012). Each bound acts through a stand-in: a value with a noise, chosen so that it tells just what the bound does.
import { Float64Workspace } from '../../numerics/float64-workspace';
import { clamp, normalCdf } from '../../numerics/statistics';
import type { Bounds, Dataset } from '../data/observations';
import { HyperparameterLayout } from './hyperparameters';
import { Kernel } from './kernel';
import { leaveOneOut } from './likelihood';
import type { Process } from './posterior';
import type { TrainedProcess } from './train';

/** How often the hyperparameters are fitted, and how often the stand-ins are then updated. */
const FITS = 2;
const SWEEPS = 5;
/** All stand-ins move at once, so each goes only this share of the way, or neighbours would overshoot together. */
const STEP = 0.6;
/** The variance of a stand-in that starts at its bound. Targets have a variance of about 1. */
const FIRST_NOISE = 0.1;
/** In deviations from the bound. Beyond these, `normalCdf` is too coarse for the moments. */
const MOST_DEVIATIONS = 3;

interface StandIn {
  readonly target: number;
  readonly noise: number;
}

/** The process's rows are the data's and then the bounds'. Residuals are of the data's rows only. */
export function trainWithBounds(
  data: Dataset,
  bounds: Bounds,
  train: (data: Dataset) => TrainedProcess,
): TrainedProcess {
  const valueCount = data.rows.length;
  const rows = [...data.rows, ...bounds.rows];
  let standIns = bounds.targets.map((target): StandIn => ({ target, noise: FIRST_NOISE }));
  const joined = (noises: readonly number[]): Dataset => ({
    ...data,
    rows,
    targets: [...data.targets, ...standIns.map(({ target }) => target)],
    noises: [...noises.slice(0, valueCount), ...standIns.map(({ noise }) => noise)],
    bounds: undefined,
  });
  const layout = new HyperparameterLayout(data.columns, data.priorCells);
  const workspace = new Float64Workspace();
  const checkWith = ({ hyperparameters, noises }: Process): ReturnType<typeof leaveOneOut> =>
    leaveOneOut(new Kernel(layout, hyperparameters, workspace), joined(noises));

  const fitAndSweep = (): Process => {
    // A value that the fit took for wild keeps the noise that it was given. A bound is never wild.
    const { process } = train(joined(data.noises));
    for (let sweep = 0; sweep < SWEEPS; sweep++) {
      const { residuals, variances } = checkWith(process);
      standIns = standIns.map((old, at) => {
        const [residual, variance] = [residuals[valueCount + at], variances[valueCount + at]];
        return toward(old, standInFor(bounds.targets[at], old.target - residual, variance - old.noise));
      });
    }
    return process;
  };
  for (let fit = 1; fit < FITS; fit++) fitAndSweep();
  const process = fitAndSweep();
  const { weights, residuals, variances } = checkWith(process);
  const bounded = { ...process, noises: joined(process.noises).noises, weights, valueCount };
  return {
    process: bounded,
    residuals: residuals.slice(0, valueCount),
    variances: data.noises.map((noise, row) => variances[row] - (process.noises[row] - noise)),
  };
}

/** Turns what all the others predict, a normal distribution, into one with the moments of its part above the bound. */
function standInFor(bound: number, mean: number, variance: number): StandIn {
  const deviation = Math.sqrt(Math.max(variance, Number.EPSILON));
  const z = clamp((mean - bound) / deviation, -MOST_DEVIATIONS, MOST_DEVIATIONS);
  const hazard = Math.exp(-(z ** 2) / 2) / Math.sqrt(2 * Math.PI) / normalCdf(z);
  const narrowing = hazard * (hazard + z);
  return {
    target: Math.max(mean, bound + deviation * z) + deviation / (hazard + z),
    noise: (deviation ** 2 * (1 - narrowing)) / narrowing,
  };
}

/** By precision, so that a stand-in that tells little moves nothing. */
function toward(old: StandIn, next: StandIn): StandIn {
  const [kept, added] = [(1 - STEP) / old.noise, STEP / next.noise];
  return { target: (kept * old.target + added * next.target) / (kept + added), noise: 1 / (kept + added) };
}
