import { drawByWeight, Random } from '../numerics/random';
import { sum } from '../numerics/statistics';
import { indexOfLargest } from '../numerics/vectors';
import type { Trace } from '../study/trace';
import type { Warning } from '../study/warnings';
import { tableOf } from './crbm/crbm';
import { columnForecaster, type ReadingForecast } from './forecast/readings';
import { labelReadings } from './label';
import type { PhaseModel } from './model';
import { present, readingsOf, valuesOf } from './readings/readings';

export interface ForecastStep {
  readonly t: number;
  /** The likeliest phase, and how likely it is. */
  readonly phase: string;
  readonly probability: number;
  readonly readings: Readonly<Record<string, ReadingForecast>>;
}

export interface Forecast {
  /** The phase of the trace's last row. */
  readonly phase: string;
  readonly steps: readonly ForecastStep[];
  readonly warnings: readonly Warning[];
}

/** The rows that would follow the trace's last, for the columns that both it and the model have. */
export function forecast(model: PhaseModel, trace: Trace, steps: number): Forecast {
  const readings = readingsOf([trace]);
  const { labels, warnings } = labelReadings(model, readings);
  const current = labels[labels.length - 1];
  const elapsedSeconds = sum(readings.rowSeconds.subarray(labels.findLastIndex((label) => label !== current) + 1));
  const stepSeconds = readings.rowSeconds[labels.length - 1];
  const columns = model.columns.flatMap((column) => {
    const past = present(valuesOf(readings, column.name) ?? new Float64Array());
    return past.length > 0 ? [{ name: column.name, estimates: columnForecaster(column)(past, steps) }] : [];
  });
  return {
    phase: model.phases[current].name,
    steps: forecastPhases(model, current, elapsedSeconds, stepSeconds, steps).map((probabilities, step) => ({
      t: Number((trace.t[labels.length - 1] + (step + 1) * stepSeconds).toFixed(6)),
      phase: model.phases[indexOfLargest(probabilities)].name,
      probability: Math.max(...probabilities),
      readings: Object.fromEntries(columns.map(({ name, estimates }) => [name, estimates[step]])),
    })),
    warnings,
  };
}

const FUTURES = 1000;
/** The deviation of the logarithm of the factor by which a visit's length may differ from one seen in training. */
const LENGTH_JITTER = 0.2;
const TRIES = 20;

/**
 * steps × phases: the probability of each phase, from simulated futures. Visits last about as long as those in
 * training did, so a phase that is due to end is forecast to end, which a Markov chain could not say.
 */
function forecastPhases(
  model: PhaseModel,
  current: number,
  elapsedSeconds: number,
  stepSeconds: number,
  steps: number,
): number[][] {
  const random = new Random(0, 'futures');
  const successors = model.phases.map(({ transitions }) => model.phases.map(({ name }) => transitions[name] ?? 0));
  const remaining = (phase: number, elapsed: number): number =>
    sum(successors[phase]) > 0 ? drawRemaining(model.visitSeconds[phase], elapsed, random) : Number.POSITIVE_INFINITY;
  const counts = tableOf(steps, model.phases.length, () => 0);
  for (let future = 0; future < FUTURES; future++) {
    let phase = current;
    let endSeconds = remaining(phase, elapsedSeconds);
    for (let step = 0; step < steps; step++) {
      if (endSeconds < (step + 0.5) * stepSeconds) {
        phase = drawByWeight(successors[phase], random);
        endSeconds += remaining(phase, 0);
      }
      counts[step][phase]++;
    }
  }
  return counts.map((row) => row.map((count) => count / FUTURES));
}

function drawRemaining(lengths: readonly number[], elapsed: number, random: Random): number {
  for (let attempt = 0; attempt < TRIES; attempt++) {
    const length = lengths[random.below(lengths.length)] * Math.exp(LENGTH_JITTER * random.normal());
    if (length >= elapsed) return length - elapsed;
  }
  // It has outlasted every visit in training, and may well last as long again.
  return -elapsed * Math.log(1 - random.uniform());
}
