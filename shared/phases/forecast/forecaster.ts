import { Random } from '../../numerics/random';
import { deviation, extent, quantile } from '../../numerics/statistics';
import { type Crbm, type Examples, randomCrbm } from '../crbm/crbm';
import { CrbmMachine } from '../crbm/machine';
import { holdOut, type Training, trainingLoop } from '../crbm/train';
import { Journal } from '../journal';
import { present } from '../readings/readings';
import type { Span } from '../series';
import { autoregression } from './autoregression';
import { CONTEXT_SIZE, changeTo, frameOf, HORIZON } from './frame';

/** A small CRBM for one column. Its visible units are the next steps, and its context is the past. */
export interface Forecaster {
  /** The column's deviation in training. */
  readonly spread: number;
  readonly crbm: Crbm;
  /** For each step, in a frame's units: how far below and above to expect the reading. Empty if too few were seen. */
  readonly errorRanges: readonly (readonly [number, number])[];
}

interface Lesson {
  /** The context, then the changes to the coming rows. Beyond the end of its trace, the last row goes on. */
  readonly example: readonly number[];
  /** The changes that did come, unclipped. */
  readonly outcomes: readonly number[];
}

const SHAPE = { context: CONTEXT_SIZE, visible: HORIZON, hidden: 16, isAutoregressive: true };
const EXAMPLE_SIZE = CONTEXT_SIZE + HORIZON;
const INITIAL_DEVIATION = 0.01;
const TRAINING: Training = {
  rate: 0.0003,
  momentum: 0.9,
  gibbsSteps: 1,
  batchSize: 64,
  epochs: 15,
  patience: 3,
  judgeBy: 'predict',
};
const FEWEST_ERRORS = 20;
/** Of held-out errors, on each side of a 90% range. It is less than 5%, since a new trace brings more surprises. */
const TAIL = 0.025;

/** Undefined for a column that never varied. Ridge regression gives the linear part at once, and CD goes on from there. */
export function trainForecaster(
  values: Float64Array,
  traces: readonly Span[],
  mostLessons: number,
  seed: number,
): Forecaster | undefined {
  const readings = present(values);
  const [spread, [low, high]] = [deviation(readings), extent(readings)];
  if (!(high > low && spread > 0)) return undefined;
  const courses = traces.map(({ from, to }) => present(values.subarray(from, to)));
  const random = new Random(seed, 'forecast');
  const lessons = lessonsOf(courses, spread, () => random.uniform() * readings.length < mostLessons);
  if (lessons.length === 0) return undefined;
  const examples = {
    values: new Float32Array(lessons.length * EXAMPLE_SIZE),
    offsets: lessons.map((_, at) => at * EXAMPLE_SIZE),
  };
  for (const [at, { example }] of lessons.entries()) examples.values.set(example, examples.offsets[at]);
  const { training, heldOut } = holdOut(examples);
  const initial = {
    ...randomCrbm(SHAPE, INITIAL_DEVIATION, random),
    toVisible: autoregression(training, CONTEXT_SIZE, HORIZON),
  };
  const crbm = new Journal().run(trainingLoop(initial, examples, TRAINING, seed)).best;
  return { spread, crbm, errorRanges: errorRangesOf(crbm, heldOut, lessons) };
}

function lessonsOf(courses: readonly Float64Array[], spread: number, isWanted: () => boolean): Lesson[] {
  const lessons: Lesson[] = [];
  for (const course of courses) {
    for (let now = 1; now < course.length; now++) if (isWanted()) lessons.push(lessonAt(course, now, spread));
  }
  return lessons;
}

function lessonAt(course: Float64Array, now: number, spread: number): Lesson {
  const frame = frameOf(course.subarray(0, now), spread);
  const example = [...frame.context];
  const outcomes: number[] = [];
  for (let row = now; row < now + HORIZON; row++) {
    example.push(changeTo(course[Math.min(row, course.length - 1)], frame));
    if (row < course.length) outcomes.push((course[row] - frame.last) / frame.unit);
  }
  return { example, outcomes };
}

function errorRangesOf(crbm: Crbm, heldOut: Examples, lessons: readonly Lesson[]): Forecaster['errorRanges'] {
  const predicted = new CrbmMachine(crbm, TRAINING.batchSize).predict(heldOut).values;
  const errors = Array.from({ length: HORIZON }, (): number[] => []);
  for (const [at, offset] of heldOut.offsets.entries()) {
    for (const [step, outcome] of lessons[offset / EXAMPLE_SIZE].outcomes.entries())
      errors[step].push(outcome - predicted[at * HORIZON + step]);
  }
  return errors
    .filter((ofStep) => ofStep.length >= FEWEST_ERRORS)
    .map((ofStep) => [Math.min(0, quantile(ofStep, TAIL)), Math.max(0, quantile(ofStep, 1 - TAIL))]);
}
