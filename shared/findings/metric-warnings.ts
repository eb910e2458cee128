import type { ModelledSpace } from '../advice/modelled-space';
import { repeatNoise, repeatVariances } from '../advice/refine';
import { valuesOf } from '../advice/sample-groups';
import { hasValue } from '../models/data/observations';
import { mean, median } from '../numerics/statistics';
import { describeConfiguration } from '../space/dimension';
import { isAtMost } from '../space/size';
import type { FindingWarning } from '../study/findings';
import type { Sample } from '../study/sample';
import { counted, formatNumber, formatPercent } from '../text/quantities';
import { type Drift, heldOutErrorOf, residualsOf, robustSize } from './held-out';
import type { Outliers } from './outliers';
import { possibleDrift } from './possible-drift';

/** These three are fractions of the metric: noise and error that earn a warning, and scatter that never does. */
const HIGH_NOISE = 0.1;
const HIGH_ERROR = 0.15;
const NEGLIGIBLE = 0.01;
/** Once the model leaves this much of the variance unexplained, a third of `HIGH_ERROR` earns the warning. */
const HIGH_NMSE = 0.4;
/** With fewer samples than this, finding no effect is blamed on the budget and not on noise. */
const SAMPLES_FOR_EACH_DIMENSION = 4;
const LEAST_REPEATED = 3;
/** Noise that is this many times smaller than the model's error is not its cause. */
const CLEARLY_LESS = 4;
const MOST_NAMED = 3;

interface MetricSubject {
  readonly modelled: ModelledSpace;
  readonly metric: string;
  readonly drift?: Drift;
  /** Some dimension is important. */
  readonly hasEffects: boolean;
  readonly outliers: Outliers;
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
  const doubts = [noise(measured), smallBudget(measured)];
  const isPoor =
    doubts.some(Boolean) || (heldOutErrorOf(subject.modelled.model, subject.metric)?.typicalError ?? 0) > HIGH_ERROR;
  const suspicion = isPoor ? driftInDoubt(measured) : undefined;
  // More samples from a machine that drifts would be no better, so that remedy waits.
  const [scatter, budget] = [doubts[0], suspicion || subject.drift ? undefined : doubts[1]];
  const warnings = [drift(measured), suspicion, scatter, cliffs(measured), wildSamples(measured), budget];
  return warnings.filter((warning) => warning !== undefined);
}

function driftInDoubt({ modelled, metric, drift }: Measured): FindingWarning | undefined {
  const change = drift ? undefined : possibleDrift(modelled.model, metric);
  if (change === undefined) return undefined;
  const message = `The model of ${metric} is poor, and the machine may have drifted: the last samples are about ${formatPercent(Math.abs(change))} ${change > 0 ? 'higher' : 'lower'} than the first, at similar settings. The samples cannot prove it. Before spending more deployments, give the study a "baseline", which is measured throughout.`;
  return { kind: 'possible-drift', message };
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
  const unit = residuals.scale === 'log' ? 1 : size;
  const unexplained = robustSize(residuals.residuals) / unit;
  if (unexplained < NEGLIGIBLE) return undefined;
  const ofRepeats = (repeatNoise(modelled.sampleGroups.values(), metric, residuals.scale) ?? Infinity) / unit;
  const seen = `${metric} varies by about ${formatPercent(unexplained)}, and no dimension was seen to explain it`;
  const message =
    ofRepeats < unexplained / CLEARLY_LESS
      ? `${seen}. Deployments of one configuration agree far better, so the model has probably missed an effect. Raise the budget.`
      : `${seen}, so its best configuration may be luck. ${remedy}`;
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

function cliffs({ metric, outliers }: Measured): FindingWarning | undefined {
  if (outliers.cliffs.length === 0) return undefined;
  const named = outliers.cliffs.slice(0, MOST_NAMED).map((sides) => {
    const [from, to] = sides.map(
      ({ metrics, configuration }) => `${formatNumber(metrics[metric])} at ${describeConfiguration(configuration)}`,
    );
    return `from ${from} to ${to}`;
  });
  const message = `${metric} has a cliff: it jumps ${named.join('; ')}. The model smooths over it, so trust only measurements near there.`;
  return { kind: 'cliff', message };
}

function wildSamples({ metric, outliers: { wild } }: Measured): FindingWarning | undefined {
  if (wild.length === 0) return undefined;
  const named = wild
    .slice(0, MOST_NAMED)
    .map(
      ({ sample, expected }) =>
        `${describeConfiguration(sample.configuration)} gave ${formatNumber(sample.metrics[metric])}, not about ${formatNumber(expected)}`,
    );
  const message = `${metric} has ${counted(wild.length, 'sample')} far from what the others suggest: ${named.join('; ')}. Advice goes by the others. Measure again to tell a faulty measurement from a sharp feature.`;
  return { kind: 'wild-samples', message };
}

function smallBudget(measured: Measured): FindingWarning | undefined {
  const { modelled, metric, samples, hasEffects } = measured;
  if (isAtMost(modelled.space.size(), modelled.sampleGroups.size)) return undefined;
  const heldOut = heldOutErrorOf(modelled.model, metric);
  const mostError = heldOut && heldOut.nmse > HIGH_NMSE ? HIGH_ERROR / 3 : HIGH_ERROR;
  if (heldOut && !(hasEffects ? heldOut.typicalError > mostError : isThinlySampled(measured))) return undefined;
  const error = heldOut ? formatPercent(heldOut.typicalError) : 'unknown';
  const seen = hasEffects ? `the model's typical error is ${error}` : 'the model cannot tell which dimensions matter';
  const message = `With ${counted(samples.length, 'sample')} of ${metric}, ${seen}. Raise the budget, or vary fewer dimensions.`;
  return { kind: 'small-budget', message };
}

function isThinlySampled({ modelled, samples }: Measured): boolean {
  const { space, sampleGroups } = modelled;
  return (
    !isAtMost(space.size(), sampleGroups.size) &&
    samples.length < SAMPLES_FOR_EACH_DIMENSION * (space.dimensions.length + 1)
  );
}
