import { median } from '../numerics/statistics';
import { type Configuration, configurationKey } from '../space/dimension';
import { isConclusive, isCutOff, measuredMetrics, type Sample } from '../study/sample';

/** All the deployments of one configuration. */
export interface SampleGroup {
  readonly configuration: Configuration;
  readonly ok: readonly Sample[];
  /** Some deployment went wrong, and the infrastructure was not at fault. */
  readonly hasFailed: boolean;
  /** It lost, and has not been measured in full since. That is no failure, but it cannot be the answer. */
  readonly isCutOff: boolean;
  /** One of `ok` was made to verify it, or to measure the baseline once more. */
  readonly isVerified: boolean;
}

/** By `configurationKey`, in the order of first deployment. */
export function groupSamples(samples: readonly Sample[]): Map<string, SampleGroup> {
  const sampleGroups = new Map<string, SampleGroup>();
  for (const sample of samples) {
    const key = configurationKey(sample.configuration);
    const { ok = [], hasFailed = false, isCutOff: wasCutOff = false, isVerified = false } = sampleGroups.get(key) ?? {};
    const isOk = sample.status === 'ok';
    sampleGroups.set(key, {
      configuration: sample.configuration,
      ok: isOk ? [...ok, sample] : ok,
      hasFailed: hasFailed || (!isOk && isConclusive(sample)),
      isCutOff: !isOk && (wasCutOff || isCutOff(sample)),
      isVerified:
        isVerified || (isOk && (sample.purpose === 'verify' || (sample.purpose === 'control' && ok.length > 0))),
    });
  }
  return sampleGroups;
}

export function valuesOf(samples: readonly Sample[], metric: string): number[] {
  return samples.map(({ metrics }) => metrics[metric]);
}

/**
 * Each metric's median, over the deployments that verified it if there are any: the one that made it look good may
 * have been luck. There must be an `ok` deployment.
 */
export function mediansOf({ ok, isVerified }: SampleGroup): Record<string, number> {
  return medianMetrics(ok.filter(({ purpose }) => !isVerified || purpose === 'verify' || purpose === 'control'));
}

/** The same, with no drift taken out. This is what may be shown as "measured". */
export function measuredMediansOf(group: SampleGroup): Record<string, number> {
  return mediansOf({ ...group, ok: group.ok.map((sample) => ({ ...sample, metrics: measuredMetrics(sample) })) });
}

/** Each metric's median over samples that ended `ok`. Empty when there are none. */
export function medianMetrics(samples: readonly Sample[]): Record<string, number> {
  const metrics = Object.keys(samples[0]?.metrics ?? {});
  return Object.fromEntries(metrics.map((metric) => [metric, median(valuesOf(samples, metric))]));
}

/** The baseline and a challenger, deployed one right after the other, in either order. */
export interface Pair {
  readonly control: Sample;
  readonly challenger: Sample;
}

/** All the pairs that one challenger was given after it had been chosen. Some may have failed. */
export interface Series {
  readonly configuration: Configuration;
  readonly pairs: readonly Pair[];
  /** Nothing has been explored since. */
  readonly isOpen: boolean;
}

/**
 * In the order of deployment. Exploring ends a series, since the challenger is then chosen anew, and pairs that helped
 * to choose it would flatter it.
 */
export function seriesOf(samples: readonly Sample[]): Series[] {
  const series: (Series & { pairs: Pair[] })[] = [];
  let [isOpen, isUnbroken] = [true, false];
  // From the end, so that a last control of the exploring is not taken for half of the first pair.
  for (let place = samples.length - 1; place >= 0; place--) {
    if (samples[place].purpose === 'explore') [isOpen, isUnbroken] = [false, false];
    const neighbours = samples.slice(Math.max(0, place - 1), place + 1);
    const [control, challenger] = ['control', 'verify'].map((kind) =>
      neighbours.find(({ purpose }) => purpose === kind),
    );
    if (!control || !challenger) continue;
    const { configuration } = challenger;
    if (!isUnbroken || configurationKey(series[0].configuration) !== configurationKey(configuration)) {
      series.unshift({ configuration, pairs: [], isOpen });
    }
    series[0].pairs.unshift({ control, challenger });
    isUnbroken = true;
    place--;
  }
  return series;
}

/** The pairs in which both sides ended `ok`. */
export function wholePairs({ pairs }: Pick<Series, 'pairs'>): Pair[] {
  return pairs.filter(({ control, challenger }) => control.status === 'ok' && challenger.status === 'ok');
}
