import { toScale } from '../models/data/target';
import { type Belief, beliefOf, type Model, type Predictor, spreadOf } from '../models/model';
import { clamp, extent, mean, median, sum, unbiasedVariance, variance } from '../numerics/statistics';
import { type Configuration, configurationKey } from '../space/dimension';
import type { Scale } from '../space/encoding';
import { repeatsOf, type Sample } from '../study/sample';
import { type SampleGroup, valuesOf } from './sample-groups';

/** Measurements contradict the model when their median is this many deviations from the model's mean. */
const DISCORDANT_DEVIATIONS = 3;
/** As a fraction of the metric. Values closer than this are never taken for a wild sample. */
export const LEAST_WILD_GAP = 0.3;

/** The unbiased variance of each sample's own repeats, where it has several. */
export function repeatVariances(samples: readonly Sample[], metric: string, scale: Scale): number[] {
  return samples
    .map((sample) => repeatsOf(sample, metric).map((value) => toScale(scale, value)))
    .filter((repeats) => repeats.length > 1)
    .map(unbiasedVariance);
}

/** How far deployments of one configuration fall apart, erring on the wide side. Undefined until one was repeated. */
export function repeatNoise(sampleGroups: Iterable<SampleGroup>, metric: string, scale: Scale): number | undefined {
  const groups = [...sampleGroups]
    .filter(({ ok }) => ok.length > 1)
    .map(({ ok }) => valuesOf(ok, metric).map((value) => toScale(scale, value)));
  const freedom = sum(groups.map((group) => group.length - 1));
  if (freedom === 0) return undefined;
  const pooled = Math.sqrt(sum(groups.map((group) => variance(group) * group.length)) / freedom);
  // About the ratio of Student's 90th percentile to the normal one.
  return pooled * (1 + 1.2 / freedom);
}

/**
 * What to believe of a configuration that was deployed. A model's noise also holds all that it is too smooth to
 * follow. Repeated deployments show how much of it is truly noise, and so how far to trust the `measurements` instead.
 */
export function refine(belief: Belief, measurements: readonly number[], knownNoise: number | undefined): Belief {
  const scaled = measurements.map((value) => toScale(belief.scale, value));
  const noise = Math.min(belief.noise, knownNoise ?? belief.noise);
  const gap = Math.abs(median(scaled) - belief.mean);
  const isDiscordant = gap > DISCORDANT_DEVIATIONS * spreadOf(belief);
  // One deployment that contradicts the model may be wild, so it widens the belief and does not move it.
  if (scaled.length === 1 && isDiscordant) return beliefOf(belief.scale, belief.mean, gap / 2, noise);
  const [least, most] = extent(measurements);
  if (isDiscordant || most - least > LEAST_WILD_GAP * Math.abs(median(measurements))) {
    // Several overrule the model. Of two that differ the second counts, since the first was chosen for looking good.
    const centre = scaled.length === 2 ? scaled[1] : median(scaled);
    return beliefOf(belief.scale, centre, isDiscordant ? noise / Math.sqrt(scaled.length) : belief.deviation, noise);
  }
  if (noise === belief.noise) return belief;
  const modelVariance = spreadOf(belief) ** 2 - noise ** 2;
  const trust = modelVariance / (modelVariance + noise ** 2 / scaled.length);
  const centre = belief.mean + trust * (mean(scaled) - belief.mean);
  return beliefOf(belief.scale, centre, Math.sqrt(modelVariance * (1 - trust)), noise);
}

/** A model with its samples by configuration. */
export interface Knowledge {
  readonly model: Model;
  readonly predictor: Predictor;
  readonly sampleGroups: ReadonlyMap<string, SampleGroup>;
}

/** Every interval that Sonde shows comes from here, so that a configuration has the same one wherever it appears. */
export function refinedBeliefs(
  { model, predictor, sampleGroups }: Knowledge,
  metric: string,
  configurations: readonly Configuration[],
): Belief[] {
  const beliefs = predictor.believe(metric, configurations);
  const noise = repeatNoise(sampleGroups.values(), metric, beliefs[0]?.scale ?? 'linear');
  const { min = -Infinity, max = Infinity } = model.metrics.find(({ name }) => name === metric) ?? {};
  return beliefs.map((belief, index) => {
    const ok = sampleGroups.get(configurationKey(configurations[index]))?.ok ?? [];
    if (ok.length === 0) return belief;
    const refined = refine(belief, valuesOf(ok, metric), noise);
    const floor = Math.max(min, belief.low < 0 ? -Infinity : Math.min(0, refined.value));
    return { ...refined, low: clamp(refined.low, floor, max), high: clamp(refined.high, floor, max) };
  });
}
