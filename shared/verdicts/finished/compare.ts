import { ModelledSpace } from '../../advice/modelled-space';
import { requireMeasurements } from '../../advice/predict';
import { InputError } from '../../errors';
import { fromScale } from '../../models/data/target';
import type { Model } from '../../models/model';
import { mean } from '../../numerics/statistics';
import type { Configuration, Dimension } from '../../space/dimension';
import type { Change, Verdict } from '../../study/comparison';
import { isCutOff } from '../../study/sample';
import type { Metric } from '../../study/study';
import type { Warning } from '../../study/warnings';
import { convert } from '../../text/units';
import { quote } from '../../text/wording';
import { changeOf, type Gap } from '../change';
import { mayBeWorse, sizeOfHarm, verdictOf, Z_80 } from '../verdict';
import { type Pair, type Pairing, pairUp, type Studies } from './pairs';
import { findShifts, type Group, groupOf, marginOf, partsOf } from './shifts';

/** A change beyond this factor is more often one of units than of speed. */
const SUSPICIOUS_FACTOR = 100;

/** Typical values in some configurations, and the change between them. */
export interface Figures extends Omit<Change, 'low' | 'high'> {
  readonly before: number;
  readonly after: number;
  /** The 90% interval, which allows for drift. Absent when there are too few runs to show the noise. */
  readonly low?: number;
  readonly high?: number;
}

export interface Difference extends Figures {
  readonly verdict: 'worse' | 'better';
  /** "everywhere", conditions such as "nodes > 8", or one configuration. */
  readonly where: string;
  /** How many measured configurations show it. */
  readonly configurations: number;
}

/** Its figures are over all the configurations that were compared. */
export interface MetricComparison extends Figures {
  readonly verdict: Verdict;
  /** The earlier study's, which all the figures are in. */
  readonly unit?: string;
  /** The size of the smallest change for the worse, everywhere, that would have been caught four times in five. */
  readonly detectable?: number;
  readonly compared: number;
  readonly differences: readonly Difference[];
}

export interface Comparison {
  readonly verdict: Verdict;
  /** The verdict is `worse`: some metric is worse somewhere, or something no longer runs. */
  readonly hasRegression: boolean;
  readonly tolerance: number;
  /** The metrics that both have. */
  readonly metrics: Readonly<Record<string, MetricComparison>>;
  /** Ended `ok` before, and now fail, time out or are infeasible. */
  readonly broken: readonly Configuration[];
  /** The other way round. */
  readonly mended: readonly Configuration[];
  readonly warnings: readonly Warning[];
}

/** Where two studies of the same dimensions differ beyond noise and drift, and by more than the fraction `tolerance`. */
export function compareModels(before: Model, after: Model, tolerance: number): Comparison {
  requireSameDimensions(before, after);
  const shared = sharedMetrics(before, after);
  requireMeasurements(before);
  const studies: Studies = [new ModelledSpace(before), new ModelledSpace(after)];
  const hasRun = after.samples.some(({ status }) => status === 'ok');
  const compared = (hasRun ? shared : []).flatMap(({ metric, unitFactor }) => {
    const pairing = pairUp(studies, metric.name, unitFactor);
    if (pairing.pairs.length === 0) return [];
    return [[metric.name, compareMetric(pairing, metric, after.space.dimensions, tolerance)] as const];
  });
  const broken = stoppedRunning(studies[0], studies[1]);
  if (hasRun && broken.length === 0 && compared.length === 0) {
    throw new InputError(
      "the two studies have nothing in common: neither measured anything within the other's ranges.",
    );
  }
  const verdicts = compared.map(([, { verdict }]) => verdict);
  const hasRegression = verdicts.includes('worse') || broken.length > 0 || !hasRun;
  // A configuration that got slower may have been cut off for just that, and so be missing from the pairs.
  const isPartial = [before, after].some(({ samples }) => samples.some(isCutOff));
  if (isPartial) verdicts.push('inconclusive');
  const otherwise = (['inconclusive', 'better'] as const).find((verdict) => verdicts.includes(verdict)) ?? 'same';
  return {
    verdict: hasRegression ? 'worse' : otherwise,
    hasRegression,
    tolerance,
    metrics: Object.fromEntries(compared),
    broken,
    mended: stoppedRunning(studies[1], studies[0]),
    warnings: [
      ...shared.flatMap(({ warning }) => warning ?? []),
      ...compared.flatMap(hugeChangeWarning),
      ...(isPartial ? [CUT_OFF] : []),
    ],
  };
}

const CUT_OFF: Warning = {
  kind: 'cut-off',
  message:
    'Some runs were cut off, so a change among the slow configurations cannot be seen. Compare studies without goal.cutoff.',
};

function hugeChangeWarning([name, { unit, before, after }]: readonly [string, MetricComparison]): Warning[] {
  const isHuge = before > 0 && after > 0 && Math.max(after / before, before / after) > SUSPICIOUS_FACTOR;
  if (unit !== undefined || !isHuge) return [];
  const message = `${quote(name)} differs over ${SUSPICIOUS_FACTOR} times, and neither study gives its unit. Check that both use the same one.`;
  return [{ kind: 'unknown-unit', message }];
}

function requireSameDimensions(before: Model, after: Model): void {
  const [first, second] = [before, after].map(({ space }) =>
    space.dimensions
      .map(({ name }) => name)
      .sort()
      .join(', '),
  );
  if (first !== second) {
    throw new InputError(
      `the studies vary different dimensions: (${first}) and (${second}). Compare two runs of one study.`,
    );
  }
  for (const { name, unit } of before.space.dimensions) {
    const other = after.space.dimensions.find((dimension) => dimension.name === name)?.unit;
    if (unit === undefined || other === undefined || convert(1, other, unit) === 1) continue;
    throw new InputError(
      `${quote(name)} is in ${unit} in one study, and in ${other} in the other. Write its values in one unit, and fit the table again.`,
    );
  }
}

/** `unitFactor` turns the later study's values into the earlier one's unit. */
function sharedMetrics(before: Model, after: Model): { metric: Metric; unitFactor: number; warning?: Warning }[] {
  const shared = after.metrics.flatMap((later) => {
    const earlier = before.metrics.find(({ name }) => name === later.name);
    if (!earlier) return [];
    const [name, metric] = [quote(later.name), { ...later, unit: earlier.unit ?? later.unit }];
    if (earlier.unit === later.unit) return [{ metric, unitFactor: 1 }];
    if (earlier.unit === undefined || later.unit === undefined) {
      const message = `Only one study says that ${name} is in ${metric.unit}. The other's values are taken to be in ${metric.unit} too.`;
      return [{ metric, unitFactor: 1, warning: { kind: 'unknown-unit', message } }];
    }
    const unitFactor = convert(1, later.unit, earlier.unit);
    if (unitFactor !== undefined) return [{ metric, unitFactor }];
    throw new InputError(
      `${name} is in ${earlier.unit} in one study, and in ${later.unit} in the other, which measure different things. Compare two runs of one study.`,
    );
  });
  if (shared.length > 0) return shared;
  const [first, second] = [before, after].map(({ metrics }) => metrics.map(({ name }) => name).join(', '));
  throw new InputError(`the studies share no metric: one has ${first}, and the other ${second}.`);
}

function compareMetric(
  pairing: Pairing,
  { better, unit }: Metric,
  dimensions: readonly Dimension[],
  tolerance: number,
): MetricComparison {
  const { scale, pairs, noise } = pairing;
  const leastGap = scale === 'log' ? Math.log1p(tolerance) : tolerance * sizeOf(pairs);
  const whole = groupOf([], pairs);
  const figures = figuresOf(whole, pairing);
  if (!noise) return { verdict: 'inconclusive', ...figures, unit, compared: pairs.length, differences: [] };

  const differences = findShifts(pairs, noise, dimensions, leastGap).map(
    (shift): Difference => ({
      verdict: shift.gap > 0 === (better === 'lower') ? 'worse' : 'better',
      where: shift.where,
      configurations: shift.pairs.length,
      ...figuresOf(shift, pairing),
    }),
  );
  const gap = gapOf(whole, pairing);
  // An average hides a change in a small part, so each part must be within the tolerance too.
  const isSame =
    (verdictOf(changeOf(gap), better, tolerance) === 'same' ||
      pairs.every((pair) => pair.before === 0 && pair.gap === 0)) &&
    partsOf(whole, dimensions).every((part) => Math.abs(part.gap) <= leastGap) &&
    pairs.every((pair) => !pair.isShared || Math.abs(pair.gap) <= leastGap + pair.deviation);
  const found = (['worse', 'better'] as const).find((wanted) => differences.some(({ verdict }) => verdict === wanted));
  // A gain in one part says nothing of the rest, which must not be worse unseen.
  const isGainOnly =
    differences.some(({ where }) => where === 'everywhere') || !mayBeWorse(changeOf(gap), better, tolerance);
  const verdict = found === 'worse' || (found && isGainOnly) ? found : !found && isSame ? 'same' : 'inconclusive';
  const margin = Math.max(marginOf(whole, noise, 1), leastGap) / (scale === 'log' ? 1 : sizeOf(pairs) || 1);
  const detectable = sizeOfHarm(margin + Z_80 * gap.error, gap.scale, better);
  return { verdict, ...figures, unit, detectable, compared: pairs.length, differences };
}

/** What a change on the linear scale is a fraction of. */
function sizeOf(pairs: readonly Pair[]): number {
  return mean(pairs.map(({ before }) => Math.abs(before)));
}

function gapOf(group: Group, { scale, noise }: Pairing): Gap {
  const size = scale === 'log' ? 1 : sizeOf(group.pairs);
  return {
    centre: group.gap / (size || 1),
    error: Math.hypot(group.error, noise?.drift ?? 0) / (size || 1),
    freedom: noise?.freedom ?? 1,
    scale: scale === 'log' ? 'log' : size > 0 ? 'relative' : 'absolute',
  };
}

function figuresOf(group: Group, pairing: Pairing): Figures {
  const level = mean(group.pairs.map(({ before }) => before));
  const { low, high, ...change } = changeOf(gapOf(group, pairing));
  return {
    before: fromScale(pairing.scale, level),
    after: fromScale(pairing.scale, level + group.gap),
    ...change,
    ...(pairing.noise && { low, high }),
  };
}

function stoppedRunning(earlier: ModelledSpace, later: ModelledSpace): Configuration[] {
  return [...later.sampleGroups]
    .filter(([key, { hasFailed, ok }]) => {
      const group = earlier.sampleGroups.get(key);
      return hasFailed && ok.length === 0 && group !== undefined && group.ok.length > 0 && !group.hasFailed;
    })
    .map(([, { configuration }]) => configuration);
}
