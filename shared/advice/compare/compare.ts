import { InputError } from '../../errors';
import { fromScale, toScale } from '../../models/data/target';
import type { Model } from '../../models/model';
import { mean } from '../../numerics/statistics';
import type { Configuration } from '../../space/dimension';
import type { Metric } from '../../study/study';
import { ModelledSpace } from '../modelled-space';
import { requireMeasurements } from '../predict';
import { pairUp, type Studies } from './pairs';
import { findShifts } from './shifts';

export interface Difference {
  readonly verdict: 'worse' | 'better';
  /** "everywhere", conditions such as "nodes > 8", or one configuration. */
  readonly where: string;
  /** How many measured configurations show it. */
  readonly configurations: number;
  /** Typical values there. */
  readonly before: number;
  readonly after: number;
}

export interface Comparison {
  /** Some metric is worse somewhere, or something no longer runs. */
  readonly hasRegression: boolean;
  /** The metrics that both have, each with the number of configurations compared. */
  readonly metrics: Readonly<
    Record<string, { readonly compared: number; readonly differences: readonly Difference[] }>
  >;
  /** Ended `ok` before, and now fail, time out or are infeasible. */
  readonly broken: readonly Configuration[];
  /** The other way round. */
  readonly mended: readonly Configuration[];
}

/** Where two studies of the same dimensions differ beyond their noise, and by more than the fraction `tolerance`. */
export function compareModels(before: Model, after: Model, tolerance: number): Comparison {
  const metrics = sharedMetrics(before, after);
  requireMeasurements(before);
  const studies: Studies = [new ModelledSpace(before), new ModelledSpace(after)];
  const hasRun = after.samples.some(({ status }) => status === 'ok');
  const compared = hasRun
    ? metrics.map((metric) => [metric.name, compareMetric(studies, metric, tolerance)] as const)
    : [];
  const broken = stoppedRunning(studies[0], studies[1]);
  if (hasRun && broken.length === 0 && compared.every(([, each]) => each.compared === 0)) {
    throw new InputError(
      "the two studies have nothing in common: neither measured anything within the other's ranges.",
    );
  }
  const isWorse = compared.some(([, { differences }]) => differences.some(({ verdict }) => verdict === 'worse'));
  return {
    hasRegression: isWorse || broken.length > 0 || !hasRun,
    metrics: Object.fromEntries(compared),
    broken,
    mended: stoppedRunning(studies[1], studies[0]),
  };
}

function sharedMetrics(before: Model, after: Model): Metric[] {
  const dimensions = [before, after].map(({ space }) =>
    space.dimensions
      .map(({ name }) => name)
      .sort()
      .join(', '),
  );
  if (dimensions[0] !== dimensions[1]) {
    throw new InputError(
      `the studies vary different dimensions: (${dimensions[0]}) and (${dimensions[1]}). Compare two runs of one study.`,
    );
  }
  const shared = after.metrics.filter(({ name }) => before.metrics.some((metric) => metric.name === name));
  if (shared.length > 0) return shared;
  const [first, second] = [before, after].map(({ metrics }) => metrics.map(({ name }) => name).join(', '));
  throw new InputError(`the studies share no metric: one has ${first}, and the other ${second}.`);
}

function compareMetric(studies: Studies, metric: Metric, tolerance: number): Comparison['metrics'][string] {
  const { scale, pairs } = pairUp(studies, metric.name);
  const leastGap =
    scale === 'log' ? Math.log1p(tolerance) : tolerance * mean(pairs.map(({ before }) => Math.abs(before)));
  const differences = findShifts(pairs, studies[1].space.dimensions, leastGap).map((shift): Difference => {
    const level = mean(shift.pairs.map(({ before }) => toScale(scale, before)));
    return {
      verdict: shift.gap > 0 === (metric.better === 'lower') ? 'worse' : 'better',
      where: shift.where,
      configurations: shift.pairs.length,
      before: fromScale(scale, level),
      after: fromScale(scale, level + shift.gap),
    };
  });
  return { compared: pairs.length, differences };
}

function stoppedRunning(earlier: ModelledSpace, later: ModelledSpace): Configuration[] {
  return [...later.sampleGroups]
    .filter(([key, { hasFailed, ok }]) => {
      const group = earlier.sampleGroups.get(key);
      return hasFailed && ok.length === 0 && group !== undefined && group.ok.length > 0 && !group.hasFailed;
    })
    .map(([, { configuration }]) => configuration);
}
