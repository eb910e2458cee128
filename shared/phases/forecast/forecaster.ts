import { Matrix, solve } from 'ml-matrix';
import type { Column } from '../../contracts/trace';
import { Random } from '../../numerics/random';
import { deviation, extent, mean, quantile } from '../../numerics/statistics';
import { type Crbm, type Examples, randomCrbm, tableOf } from '../crbm/crbm';
import { CrbmMachine } from '../crbm/machine';
import { holdOut, type Training, trainingLoop } from '../crbm/train';
import { Journal } from '../journal';
import { present } from '../readings/readings';
import type { Span } from '../series';
import { CONTEXT_SIZE, changeTo, frameOf, HORIZON } from './frame';

/** A small CRBM for one column. Its visible units are the next steps, and its context is the past. */
export interface Forecaster {
  readonly centre: number;
  readonly spread: number;
  readonly crbm: Crbm;
  /** For each step, in a frame's units: nine in ten held-out errors lay between these two. Empty if too few were seen. */
  readonly errorRanges: readonly (readonly [number, number])[];
}

interface Lesson {
  /** The context, then the changes to the coming rows. Beyond the end of its trace, the last row goes on. */
  readonly example: readonly number[];
  /** The changes that did come, unclipped. */
  readonly outcomes: readonly number[];
}

const EXAMPLE_SIZE = CONTEXT_SIZE + HORIZON;
const HIDDEN_UNITS = 16;
const RIDGE = 100;
const FEWEST_ERRORS = 20;
const TRAINING: Training = {
  rate: 0.001,
  momentum: 0.9,
  gibbsSteps: 1,
  batchSize: 64,
  epochs: 15,
  patience: 3,
  judgeBy: 'predict',
};

/** Undefined for a column that never varied. */
export function trainForecaster(
  column: Column,
  traces: readonly Span[],
  mostLessons: number,
  seed: number,
): Forecaster | undefined {
  const readings = present(column.values);
  const [centre, spread, [low, high]] = [mean(readings), deviation(readings), extent(readings)];
  if (!(high > low && spread > 0)) return undefined;
  const courses = traces.map(({ from, to }) =>
    present(column.values.subarray(from, to)).map((value) => (value - centre) / spread),
  );
  const lessons = lessonsOf(courses, Math.ceil(readings.length / mostLessons));
  if (lessons.length === 0) return undefined;
  const values = new Float32Array(lessons.length * EXAMPLE_SIZE);
  for (const [at, { example }] of lessons.entries()) values.set(example, at * EXAMPLE_SIZE);
  const examples = { values, offsets: lessons.map((_, at) => at * EXAMPLE_SIZE) };
  const { training, heldOut } = holdOut(examples);
  const shape = { context: CONTEXT_SIZE, visible: HORIZON, hidden: HIDDEN_UNITS, isAutoregressive: true };
  const initial = { ...randomCrbm(shape, 0.01, new Random(seed, 'forecast')), toVisible: autoregression(training) };
  const crbm = new Journal().run(trainingLoop(initial, examples, TRAINING, seed)).best;
  return { centre, spread, crbm, errorRanges: errorRangesOf(crbm, heldOut, lessons) };
}

function lessonsOf(courses: readonly Float64Array[], every: number): Lesson[] {
  const lessons: Lesson[] = [];
  let seen = 0;
  for (const course of courses) {
    for (let now = 1; now < course.length; now++) {
      if (seen++ % every !== 0) continue;
      const frame = frameOf(course.subarray(0, now));
      const coming = Array.from(course.subarray(now, now + HORIZON));
      const targets = Array.from({ length: HORIZON }, (_, step) =>
        changeTo(coming[Math.min(step, coming.length - 1)], frame),
      );
      lessons.push({
        example: [...frame.context, ...targets],
        outcomes: coming.map((level) => (level - frame.last) / frame.unit),
      });
    }
  }
  return lessons;
}

/** Ridge regression gives the autoregressive weights at once, and leaves the hidden units what is not linear. */
function autoregression({ values, offsets }: Examples): number[][] {
  const size = 1 + EXAMPLE_SIZE;
  const products = new Float64Array((1 + CONTEXT_SIZE) * size);
  const row = new Float64Array(size).fill(1);
  for (const offset of offsets) {
    row.set(values.subarray(offset, offset + EXAMPLE_SIZE), 1);
    for (let i = 0; i <= CONTEXT_SIZE; i++) for (let j = 0; j < size; j++) products[i * size + j] += row[i] * row[j];
  }
  const gram = tableOf(1 + CONTEXT_SIZE, 1 + CONTEXT_SIZE, (i, j) => products[i * size + j] + (i === j ? RIDGE : 0));
  const targets = tableOf(1 + CONTEXT_SIZE, HORIZON, (i, step) => products[i * size + 1 + CONTEXT_SIZE + step]);
  return solve(new Matrix(gram), new Matrix(targets))
    .to2DArray()
    .map((weights) => weights.map(Math.fround));
}

function errorRangesOf(crbm: Crbm, heldOut: Examples, lessons: readonly Lesson[]): Forecaster['errorRanges'] {
  const predicted = new CrbmMachine(crbm, TRAINING.batchSize).predict(heldOut).values;
  const errors = Array.from({ length: HORIZON }, (_, step) =>
    heldOut.offsets.flatMap((offset, at) => {
      const { outcomes } = lessons[offset / EXAMPLE_SIZE];
      return step < outcomes.length ? [outcomes[step] - predicted[at * HORIZON + step]] : [];
    }),
  );
  return errors
    .filter((ofStep) => ofStep.length >= FEWEST_ERRORS)
    .map((ofStep) => [Math.min(0, quantile(ofStep, 0.05)), Math.max(0, quantile(ofStep, 0.95))]);
}
