import { minimise, type Objective } from '../numerics/lbfgs';
import { mean } from '../numerics/statistics';

/** A configuration, as a law of one dimension sees it. */
export interface Place {
  /** The logarithm of that dimension, over its value at the edge of what was measured. */
  readonly position: number;
  /** The other dimensions, each about 0 on average. */
  readonly others: readonly number[];
}

/** How the logarithm of a metric follows one dimension. */
export interface ScalingLaw {
  at(place: Place): number;
  /** Minus the logarithm of the posterior, less a constant that all laws share. */
  readonly loss: number;
  /** The mean distance of the samples from it. */
  readonly error: number;
}

/** The metric is a·(1 + b·x^power)^bend, or with no bend a·x^power. a and b are power laws of the other dimensions. */
interface Shape {
  readonly bend: -1 | 0 | 1;
  readonly power: number;
}

const SHAPES: readonly Shape[] = [
  { bend: 0, power: 0 },
  // An overhead, and work that grows with the input.
  { bend: 1, power: 1 },
  // Amdahl's law: a serial part, and work that is shared out.
  { bend: 1, power: -1 },
  // The same two as rates: one that collapses, and one that saturates.
  { bend: -1, power: 1 },
  { bend: -1, power: -1 },
];

/** The parameters start with these. Each other dimension then has one for the whole law, and one for its growing part. */
const [LEVEL, KNEE, POWER, LOG_ERROR, FIRST_OTHER] = [0, 1, 2, 3, 4];

/** The deviations of the parameters' normal priors. Tuned by `npm run bench:tuning -- DIR --only extrapolation`. */
const WIDTHS = {
  level: 5,
  knee: 2,
  logError: 1,
  whole: 1.5,
  straight: { power: 1, part: 0.2 },
  bent: { power: 0.25, part: 1 },
};
const USUAL_ERROR = 0.15;
/** Errors follow Student's distribution with this many degrees of freedom, so that a wild sample bends no law. */
const FREEDOM = 4;

/** One law of each shape, fitted by maximum a posteriori to the logarithms of a metric. */
export function fitScalingLaws(places: readonly Place[], logarithms: readonly number[]): ScalingLaw[] {
  return SHAPES.map((shape) => fitLaw(shape, places, logarithms));
}

function fitLaw(shape: Shape, places: readonly Place[], logarithms: readonly number[]): ScalingLaw {
  const { others } = places[0];
  const { power, part } = shape.bend === 0 ? WIDTHS.straight : WIDTHS.bent;
  const centres = [mean(logarithms), 0, shape.power, Math.log(USUAL_ERROR), ...others.flatMap(() => [0, 0])];
  const widths = [WIDTHS.level, WIDTHS.knee, power, WIDTHS.logError, ...others.flatMap(() => [WIDTHS.whole, part])];
  const objective: Objective = (values, gradient) => {
    const scatter = FREEDOM * Math.exp(2 * values[LOG_ERROR]);
    let total = 0;
    for (const [row, place] of places.entries()) {
      const { value, byKnee, byPower, byPart } = evaluate(shape, values, place);
      const miss = value - logarithms[row];
      const pull = ((FREEDOM + 1) * miss) / (scatter + miss ** 2);
      total += ((FREEDOM + 1) / 2) * Math.log1p(miss ** 2 / scatter) + values[LOG_ERROR];
      gradient[LEVEL] += pull;
      gradient[KNEE] += pull * byKnee;
      gradient[POWER] += pull * byPower;
      gradient[LOG_ERROR] += 1 - pull * miss;
      for (const [index, other] of place.others.entries()) {
        gradient[FIRST_OTHER + 2 * index] += pull * other;
        gradient[FIRST_OTHER + 2 * index + 1] += pull * byPart * other;
      }
    }
    for (const [slot, width] of widths.entries()) {
      const offset = (values[slot] - centres[slot]) / width;
      total += offset ** 2 / 2;
      gradient[slot] += offset / width;
    }
    return total;
  };
  const best = minimise(objective, centres, { maxSteps: 200, tolerance: 1e-4 });
  const at = (place: Place): number => evaluate(shape, best, place).value;
  return {
    at,
    loss: objective(best, new Float64Array(best.length)),
    error: mean(places.map((place, row) => Math.abs(at(place) - logarithms[row]))),
  };
}

/** The law's value, and its slope by each parameter in which it is not simply linear. */
function evaluate(
  { bend }: Shape,
  values: Float64Array,
  { position, others }: Place,
): { value: number; byKnee: number; byPower: number; byPart: number } {
  let [level, part] = [values[LEVEL], 0];
  for (let index = 0; index < others.length; index++) {
    level += values[FIRST_OTHER + 2 * index] * others[index];
    part += values[FIRST_OTHER + 2 * index + 1] * others[index];
  }
  if (bend === 0) {
    return { value: level + (values[POWER] + part) * position, byKnee: 0, byPower: position, byPart: position };
  }
  const logRatio = values[KNEE] + part + values[POWER] * position;
  const logSum = Math.max(logRatio, 0) + Math.log1p(Math.exp(-Math.abs(logRatio)));
  const byKnee = bend / (1 + Math.exp(-logRatio));
  // Half of `part` is taken back, so that the priors favour neither the fixed part nor the growing one.
  return { value: level + bend * (logSum - part / 2), byKnee, byPower: byKnee * position, byPart: byKnee - bend / 2 };
}
