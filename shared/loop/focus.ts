// A study that pursues a goal learns little away from its answer, and nothing beyond its `given`. Its findings say so.
import { ModelledSpace } from '../advice/modelled-space';
import { examineMetric } from '../findings/metric-findings';
import { fitModel } from '../models/fit-model';
import {
  type Configuration,
  type Dimension,
  describeConfiguration,
  isNumeric,
  levelCount,
  levelOf,
  valueIn,
} from '../space/dimension';
import type { SpaceDefinition } from '../space/space';
import { MOST_STARTS } from '../study/budget';
import type { Importance } from '../study/findings';
import type { Sample } from '../study/sample';
import type { Metric, Problem } from '../study/study';
import { drawSchedule, isPursuing } from './schedule';

const CLUSTERED =
  'The study pursued its goal, so the model is sharpest near the answer, and may be further off elsewhere.';

/** What the model says of each metric, as far as the samples reach. */
export function examineMetrics(
  problem: Problem,
  modelled: ModelledSpace,
  samples: readonly Sample[],
  hasAnswer: boolean,
): ({ metric: Metric } & ReturnType<typeof examineMetric>)[] {
  const held = heldValuesOf(problem, samples);
  const isHeld = Object.keys(held).length > 0;
  // Along a dimension that never varied, a model only falls back to its mean, which would pass for an effect.
  const within = isHeld ? { ...problem, space: narrowedTo(held, problem.space) } : problem;
  const known = isHeld ? new ModelledSpace(fitModel(within, samples)) : modelled;
  const caveats = [
    ...(hasAnswer && hasClustered(problem, samples) ? [CLUSTERED] : []),
    ...(isHeld ? [`Only ${describeConfiguration(held)} was measured, so these findings hold there alone.`] : []),
  ];
  return problem.metrics.map((metric) => {
    const { findings, warnings } = examineMetric(within, known, metric);
    const accuracy = [findings.accuracy, ...caveats].join(' ');
    const importance = findings.importance.map(
      (each): Importance => (Object.hasOwn(held, each.dimension) ? { ...each, effect: 'unknown' } : each),
    );
    return { metric, findings: { ...findings, accuracy, importance }, warnings };
  });
}

/** The `given` values that every sample has, though their dimensions have others. */
function heldValuesOf({ goal, space }: Problem, samples: readonly Sample[]): Configuration {
  return Object.fromEntries(
    Object.entries(goal?.given ?? {}).filter(
      ([name, value]) =>
        space.dimensions.some((dimension) => dimension.name === name && levelCount(dimension) > 1) &&
        samples.every(({ configuration }) => valueIn(configuration, name) === value),
    ),
  );
}

function narrowedTo(held: Configuration, space: SpaceDefinition): SpaceDefinition {
  const values = space.dimensions.map(({ name }) => valueIn(held, name));
  const levels = values.map((value, axis) =>
    value === undefined ? undefined : levelOf(space.dimensions[axis], value),
  );
  const dimensions = space.dimensions.map((dimension, axis): Dimension => {
    const { name, when, unit } = dimension;
    const value = values[axis];
    if (value === undefined) return dimension;
    return isNumeric(dimension)
      ? { name, when, unit, kind: 'numbers', values: [Number(value)] }
      : { name, when, unit, kind: 'categories', values: [value] };
  });
  const points = space.points
    ?.filter((point) => point.every((level, axis) => level === (levels[axis] ?? level)))
    .map((point) => point.map((level, axis) => (levels[axis] === undefined ? level : 0)));
  return { ...space, dimensions, points };
}

/** Whether the goal has drawn the samples together, so that their held-out error does not speak for the whole space. */
function hasClustered(problem: Problem, samples: readonly Sample[]): boolean {
  const reused = samples.filter(({ purpose }) => purpose === 'reuse');
  const explored = samples.filter(({ purpose }) => purpose === 'explore');
  return explored.length > MOST_STARTS && isPursuing(drawSchedule(problem, reused));
}
