import type { ModelledSpace } from '../advice/modelled-space';
import { LEAST_WILD_GAP, repeatNoise, repeatVariances } from '../advice/refine';
import { valuesOf } from '../advice/sample-groups';
import { hasValue } from '../models/data/observations';
import { toScale } from '../models/data/target';
import { spreadOf } from '../models/model';
import { mean, median } from '../numerics/statistics';
import { describeConfiguration } from '../space/dimension';
import { isAtMost } from '../space/size';
import type { FindingWarning } from '../study/findings';
import type { Sample } from '../study/sample';
import { counted, formatNumber, formatPercent } from '../text/quantities';
import { type Drift, residualsOf, robustSize } from './held-out';

/** These three are fractions of the metric: noise and error that earn a warning, and scatter that never does. */
const HIGH_NOISE = 0.1;
const HIGH_ERROR = 0.15;
const NEGLIGIBLE = 0.01;
/** Once the model leaves this much of the variance unexplained, a third of `HIGH_ERROR` earns the warning. */
const HIGH_NMSE = 0.4;
const WILD_DEVIATIONS = 4;
/** With fewer samples than this, finding no effect is blamed on the budget and not on noise. */
const SAMPLES_FOR_EACH_DIMENSION = 4;
const LEAST_REPEATED = 3;
const MOST_NAMED = 3;

interface MetricSubject {
  readonly modelled: ModelledSpace;
  readonly metric: string;
  readonly drift?: Drift;
  /** Some dimension is important. */
  readonly hasEffects: boolean;
}

interface Measured extends MetricSubject {
  readonly samples: readonly Sample[];
  /** The mean of the values' sizes. */
  readonly size: number;
}

export function metricWarnings(subject: MetricSubject): FindingWarning[] {
  const samples = subject.modelled.model.samples.filter((sample) => hasValue(sample, subject.metric));
  const values = valuesOf(samples, subject.metric);
  if (!subject.drift && values.length > 1 && values.every((value) => value === values[0])) {
    const message = `${subject.metric} was ${formatNumber(values[0])} in every sample. Check that it is the right figure, and that the dimensions reach the application.`;
    return [{ kind: 'constant-metric', message }];
  }
  const measured = { ...subject, samples, size: mean(values.map(Math.abs)) || 1 };
  return [drift, noise, wildSamples, smallBudget].flatMap((check) => check(measured) ?? []);
}

function drift({ metric, drift }: Measured): FindingWarning | undefined {
  if (!drift) return undefined;
  const change = `${drift.change > 0 ? 'rose' : 'fell'} by about ${formatPercent(Math.abs(drift.change))}`;
  const message = `${metric} ${change} from the first deployment to the last, whatever the configuration. Look for a machine that heats up, fills up or is shared. Importance and rules leave the drift out; predictions and advice do not.`;
  return { kind: 'drift', message };
}

function noise(measured: Measured): FindingWarning | undefined {
  const { metric, modelled, hasEffects, size } = measured;
  const remedy = 'Raise "repeats", add a "warmup", or measure for longer on a quieter machine.';
  const scatter = scatterOfRepeats(measured);
  if (scatter > HIGH_NOISE) {
    const message = `${metric} varies by about ${formatPercent(scatter)} in one configuration. ${remedy}`;
    return { kind: 'noise', message };
  }
  const residuals = residualsOf(modelled.model, metric);
  if (hasEffects || !residuals || isThinlySampled(measured)) return undefined;
  const unexplained = robustSize(residuals.residuals) / (residuals.scale === 'log' ? 1 : size);
  if (unexplained < NEGLIGIBLE) return undefined;
  const message = `${metric} varies by about ${formatPercent(unexplained)}, and no dimension explains it, so its best configuration may be luck. ${remedy}`;
  return { kind: 'noise', message };
}

/** Within deployments or between them, whichever is more, as a fraction. */
function scatterOfRepeats({ modelled, metric, samples, size }: Measured): number {
  const { scale } = modelled.model.fits[metric].target;
  const within = repeatVariances(samples, metric, scale).map(Math.sqrt);
  const repeated = [...modelled.sampleGroups.values()].filter(({ ok }) => ok.length > 1);
  // One pair that disagrees is a wild sample, and no measure of noise.
  const between =
    repeated.length >= LEAST_REPEATED ? repeated.map((group) => repeatNoise([group], metric, scale) ?? 0) : [];
  return (
    Math.max(...[within, between].map((each) => (each.length > 0 ? median(each) : 0))) / (scale === 'log' ? 1 : size)
  );
}

function wildSamples({ modelled, metric, samples, size }: Measured): FindingWarning | undefined {
  const configurations = samples.map(({ configuration }) => configuration);
  const beliefs = modelled.predictor.believe(metric, configurations);
  const wild = samples
    .map(({ configuration, metrics }, row) => {
      const belief = beliefs[row];
      const gap = Math.abs(toScale(belief.scale, metrics[metric]) - belief.mean);
      const least = Math.max(WILD_DEVIATIONS * spreadOf(belief), LEAST_WILD_GAP * (belief.scale === 'log' ? 1 : size));
      return { configuration, value: metrics[metric], expected: belief.value, excess: gap / least };
    })
    .filter(({ excess }) => excess > 1)
    .sort((left, right) => right.excess - left.excess);
  if (wild.length === 0) return undefined;
  const named = wild
    .slice(0, MOST_NAMED)
    .map(
      (each) =>
        `${describeConfiguration(each.configuration)} gave ${formatNumber(each.value)}, not about ${formatNumber(each.expected)}`,
    );
  const message = `${metric} has ${counted(wild.length, 'sample')} far from what the others suggest: ${named.join('; ')}. Advice goes by the others. Check the logs, or deploy again.`;
  return { kind: 'wild-samples', message };
}

function smallBudget(measured: Measured): FindingWarning | undefined {
  const { modelled, metric, samples, hasEffects } = measured;
  if (isAtMost(modelled.space.size(), modelled.sampleGroups.size)) return undefined;
  const { heldOut } = modelled.model.fits[metric];
  const isPoor = hasEffects
    ? heldOut !== undefined && heldOut.typicalError > (heldOut.nmse > HIGH_NMSE ? HIGH_ERROR / 3 : HIGH_ERROR)
    : !heldOut || isThinlySampled(measured);
  if (!isPoor) return undefined;
  const seen =
    hasEffects && heldOut
      ? `its typical error is ${formatPercent(heldOut.typicalError)}`
      : 'no effect can be told from noise';
  const message = `With ${counted(samples.length, 'sample')} of ${metric}, ${seen}. Raise the budget ("reuse" keeps these samples), or vary fewer dimensions.`;
  return { kind: 'small-budget', message };
}

function isThinlySampled({ modelled, samples }: Measured): boolean {
  const { space, sampleGroups } = modelled;
  return (
    !isAtMost(space.size(), sampleGroups.size) &&
    samples.length < SAMPLES_FOR_EACH_DIMENSION * (space.dimensions.length + 1)
  );
}
