import { median } from '../numerics/statistics';
import { type Configuration, configurationKey } from '../space/dimension';
import { isConclusive, type Sample } from '../study/sample';

/** All the deployments of one configuration. */
export interface SampleGroup {
  readonly configuration: Configuration;
  readonly ok: readonly Sample[];
  /** Some deployment went wrong, and the infrastructure was not at fault. */
  readonly hasFailed: boolean;
  /** One of `ok` was made to verify it. */
  readonly isVerified: boolean;
}

/** By `configurationKey`, in the order of first deployment. */
export function groupSamples(samples: readonly Sample[]): Map<string, SampleGroup> {
  const sampleGroups = new Map<string, SampleGroup>();
  for (const sample of samples) {
    const key = configurationKey(sample.configuration);
    const { ok = [], hasFailed = false, isVerified = false } = sampleGroups.get(key) ?? {};
    const isOk = sample.status === 'ok';
    sampleGroups.set(key, {
      configuration: sample.configuration,
      ok: isOk ? [...ok, sample] : ok,
      hasFailed: hasFailed || (!isOk && isConclusive(sample)),
      isVerified: isVerified || (isOk && sample.purpose === 'verify'),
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
  const counted = ok.filter(({ purpose }) => !isVerified || purpose === 'verify');
  return Object.fromEntries(Object.keys(ok[0].metrics).map((metric) => [metric, median(valuesOf(counted, metric))]));
}
