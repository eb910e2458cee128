import { Matrix, solve } from 'ml-matrix';
import { Float32Workspace } from '../../numerics/float32-workspace';
import { Random } from '../../numerics/random';
import { deviation, extent, quantile } from '../../numerics/statistics';
import { Checkpointer } from '../base/checkpoints';
import type { Crbm, Forecaster, TrainedColumn } from '../base/model';
import type { NumberTable, Span } from '../base/series';
import { type Examples, randomCrbm } from '../crbm/crbm';
import { CrbmMachine } from '../crbm/machine';
import { type CrbmTraining, holdOut, trainingLoop } from '../crbm/train';
import { present, type Readings } from '../readings/readings';
import { CONTEXT_SIZE, changeTo, frameOf, HORIZON } from './frame';

interface TrainingCase {
  /** The context, then the changes to the coming rows. Beyond the end of its trace, the last row goes on. */
  readonly example: readonly number[];
  /** The changes that did come, unclipped. */
  readonly outcomes: readonly number[];
}

const SHAPE = { context: CONTEXT_SIZE, visible: HORIZON, hidden: 16, isAutoregressive: true };
const EXAMPLE_SIZE = CONTEXT_SIZE + HORIZON;
const INITIAL_DEVIATION = 0.01;
const TRAINING: CrbmTraining = {
  rate: 0.0003,
  momentum: 0.9,
  gibbsSteps: 1,
  batchSize: 64,
  epochs: 15,
  patience: 3,
  judgeBy: 'predict',
};
const FEWEST_ERRORS = 20;
/** The share of held-out errors left outside each end of a 90% range. It is under 5%, since a new trace errs more. */
const TAIL = 0.025;

/**
 * Ridge regression gives the linear part at once, and contrastive divergence goes on from there.
 * A column that never varied gets no forecaster.
 */
function trainForecaster(
  values: Float64Array,
  traces: readonly Span[],
  mostCases: number,
  seed: number,
): Forecaster | undefined {
  const readings = present(values);
  const [spread, [low, high]] = [deviation(readings), extent(readings)];
  if (!(high > low && spread > 0)) return undefined;
  const random = new Random(seed, 'forecast');
  const cases: TrainingCase[] = [];
  for (const history of traces.map(({ from, to }) => present(values.subarray(from, to)))) {
    for (let now = 1; now < history.length; now++) {
      if (random.uniform() * readings.length < mostCases) cases.push(caseAt(history, now, spread));
    }
  }
  if (cases.length === 0) return undefined;
  const examples = {
    values: new Float32Array(cases.length * EXAMPLE_SIZE),
    offsets: cases.map((_, at) => at * EXAMPLE_SIZE),
  };
  for (const [at, { example }] of cases.entries()) examples.values.set(example, examples.offsets[at]);
  const { training, heldOut } = holdOut(examples);
  const initial = { ...randomCrbm(SHAPE, INITIAL_DEVIATION, random), toVisible: autoregression(training) };
  const crbm = new Checkpointer().run(trainingLoop(initial, examples, TRAINING, seed)).best;
  return { spread, crbm, errorRanges: errorRangesOf(crbm, heldOut, cases) };
}

function caseAt(history: Float64Array, now: number, spread: number): TrainingCase {
  const frame = frameOf(history.subarray(0, now), spread);
  const example = [...frame.context];
  const outcomes: number[] = [];
  for (let row = now; row < now + HORIZON; row++) {
    example.push(changeTo(history[Math.min(row, history.length - 1)], frame));
    if (row < history.length) outcomes.push((history[row] - frame.last) / frame.unit);
  }
  return { example, outcomes };
}

function errorRangesOf(crbm: Crbm, heldOut: Examples, cases: readonly TrainingCase[]): Forecaster['errorRanges'] {
  const predicted = new CrbmMachine(crbm, TRAINING.batchSize).predict(heldOut).values;
  const errors = Array.from({ length: HORIZON }, (): number[] => []);
  for (const [at, offset] of heldOut.offsets.entries()) {
    for (const [step, outcome] of cases[offset / EXAMPLE_SIZE].outcomes.entries())
      errors[step].push(outcome - predicted[at * HORIZON + step]);
  }
  return errors
    .filter((ofStep) => ofStep.length >= FEWEST_ERRORS)
    .map((ofStep) => [Math.min(0, quantile(ofStep, TAIL)), Math.max(0, quantile(ofStep, 1 - TAIL))]);
}

/** The penalty grows with the examples, since traces to come differ from these by more than chance. */
const RIDGE_PER_EXAMPLE = 0.15;
const LEAST_RIDGE = 20;

/** A CRBM's weights from the context to the visible units, by ridge regression. The biases are zero. */
function autoregression({ values, offsets }: Examples): NumberTable {
  const space = new Float32Workspace();
  const rows = space.matrix(offsets.length, EXAMPLE_SIZE);
  const products = space.matrix(CONTEXT_SIZE, rows.columns);
  const view = space.view(rows);
  for (const [row, offset] of offsets.entries())
    view.set(values.subarray(offset, offset + rows.columns), row * rows.stride);
  space.multiplyTransposed(products, rows, rows);
  const sums = space.read(products);
  const ridge = Matrix.eye(CONTEXT_SIZE).mul(LEAST_RIDGE + RIDGE_PER_EXAMPLE * offsets.length);
  const weights = solve(
    ridge.add(sums.map((row) => row.slice(0, CONTEXT_SIZE))),
    new Matrix(sums.map((row) => row.slice(CONTEXT_SIZE))),
  );
  return [new Array<number>(HORIZON).fill(0), ...weights.to2DArray().map((row) => row.map(Math.fround))];
}

/** The columns share this many training cases, so that training takes as long for dozens as for a few. */
const MOST_CASES = 60_000;

/** The range and the forecaster of each column that has readings. */
export function trainColumns(readings: Readings, seed: number, checkpoints: Checkpointer): TrainedColumn[] {
  const columns = readings.columns.filter(({ values }) => values.some(Number.isFinite));
  return checkpoints.run<TrainedColumn[]>({
    name: 'forecasters',
    stage: 'forecast',
    steps: columns.length,
    start: () => [],
    step: (trained, index) => {
      const { name, resource, values } = columns[index];
      const [low, high] = extent(present(values));
      const forecaster = trainForecaster(values, readings.traces, MOST_CASES / columns.length, seed);
      return [...trained, { name, ...(resource && { resource }), low, high, ...(forecaster && { forecaster }) }];
    },
  });
}
