import { drawByWeight, Random } from '../numerics/random';
import { clamp, extent, sum } from '../numerics/statistics';
import { indexOfLargest } from '../numerics/vectors';
import type { Trace } from '../study/trace';
import type { Warning } from '../study/warnings';
import type { Forecaster, PhaseModel, TrainedColumn } from './base/model';
import { tableOf } from './crbm/crbm';
import { CrbmMachine } from './crbm/machine';
import { CONTEXT_SIZE, frameOf, HORIZON, LONGEST_MEMORY_ROWS } from './forecast/frame';
import { labelReadings } from './label';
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

export interface ReadingForecast {
  readonly value: number;
  /** Nine readings in ten should fall between `low` and `high`. */
  readonly low: number;
  readonly high: number;
}

type Bounds = readonly [number, number];

/** `past` has at least one reading, and no holes. */
type ColumnForecaster = (past: Float64Array, steps: number) => ReadingForecast[];

/** Nothing is forecast beyond what training or the trace itself has shown. */
export function columnForecaster({ forecaster, low, high }: TrainedColumn): ColumnForecaster {
  const machine = forecaster && new CrbmMachine(forecaster.crbm, 1);
  return (past, steps) => {
    const [pastLow, pastHigh] = extent(past);
    const bounds: Bounds = [Math.min(pastLow, low), Math.max(pastHigh, high)];
    if (machine) return unroll(machine, forecaster, past.subarray(-LONGEST_MEMORY_ROWS), steps, bounds);
    return Array.from({ length: steps }, () => ({ value: past[past.length - 1], low: bounds[0], high: bounds[1] }));
  };
}

/** Beyond its horizon the machine continues from its own forecast, and the range widens as a random walk's would. */
function unroll(
  machine: CrbmMachine,
  { spread, errorRanges }: Forecaster,
  past: Float64Array,
  steps: number,
  [least, most]: Bounds,
): ReadingForecast[] {
  const history = new Float64Array(past.length + steps + HORIZON);
  history.set(past);
  const values = new Float32Array(CONTEXT_SIZE + HORIZON);
  for (let now = past.length; now < past.length + steps; now += HORIZON) {
    const { last, unit, context } = frameOf(history.subarray(0, now), spread);
    values.set(context);
    for (const [step, change] of machine.predict({ values, offsets: [0] }).values.entries()) {
      history[now + step] = clamp(last + change * unit, least, most);
    }
  }
  const { unit } = frameOf(past, spread);
  return Array.from(history.subarray(past.length, past.length + steps), (value, step) => {
    if (errorRanges.length === 0) return { value, low: least, high: most };
    const [below, above] = errorRanges[Math.min(step, errorRanges.length - 1)];
    const widened = unit * Math.sqrt(Math.max(1, (step + 1) / errorRanges.length));
    return { value, low: Math.max(least, value + below * widened), high: Math.min(most, value + above * widened) };
  });
}
