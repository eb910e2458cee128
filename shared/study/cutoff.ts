// `goal.cutoff`: when a deployment has lost, and what it then says of its configuration.
import { configurationKey } from '../space/dimension';
import { parseSyntax, type Syntax } from '../space/syntax';
import { formatSeconds } from '../text/quantities';
import { isCutOff, type Sample } from './sample';
import type { Goal, Metric } from './study';

/** The one metric that is known to be at least some value while the run still goes on. */
export const WALL_TIME = 'wall_s';

/** A busy machine can delay any run by this much, and stopping one sooner saves next to nothing. */
const LEAST_GRACE_SECONDS = 0.5;

/** What the runs of one deployment are held against. */
export interface Cutoff {
  /** The goal's `cutoff`. */
  readonly factor: number;
  /** The `wall_s` with which this configuration would equal the best so far. */
  readonly tieSeconds: number;
  /** How many times its median the best one's first repeat took, and at least 1. Every first repeat gets as much. */
  readonly coldStart: number;
}

/** Whether a run that takes twice as long is exactly twice as bad, whatever else it would have measured. */
export function isAboutTime({ direction, objective }: Goal, metrics: readonly Metric[]): boolean {
  const names = metrics.map(({ name }) => name);
  return powerOfTime(parseSyntax(objective), names) === (direction === 'minimize' ? 1 : -1);
}

/** The power of `wall_s` to which the expression is proportional. Not a number if there is none. */
function powerOfTime(syntax: Syntax, metrics: readonly string[]): number {
  if (syntax.kind === 'literal') return 0;
  if (syntax.kind === 'name') return syntax.name === WALL_TIME ? 1 : metrics.includes(syntax.name) ? Number.NaN : 0;
  const powers = syntax.operands.map((operand) => powerOfTime(operand, metrics));
  if (syntax.kind === 'arithmetic' && syntax.operator === '*') return powers[0] + powers[1];
  if (syntax.kind === 'arithmetic' && syntax.operator === '/') return powers[0] - powers[1];
  return powers.every((power) => power === 0) ? 0 : Number.NaN;
}

/** Slower than this is a clear loss. It lies halfway from the best to the cutoff, by ratio. */
export function clearLossSeconds({ factor, tieSeconds }: Cutoff): number {
  return Math.sqrt(factor) * tieSeconds;
}

function limitSeconds({ factor, tieSeconds }: Cutoff): number {
  return Math.max(factor * tieSeconds, tieSeconds + LEAST_GRACE_SECONDS);
}

/** What `wall_s` is taken to be at least, by the times of the repeats so far: the fastest. Infinite before the first. */
export function boundAfter({ coldStart }: Cutoff, runs: readonly number[]): number {
  return Math.min(...runs.map((seconds, run) => (run === 0 ? seconds / coldStart : seconds)));
}

/** When to stop the repeat after `runs`. Never once one has come near the best, since a slow one is then a mishap. */
export function stopSeconds(cutoff: Cutoff, runs: readonly number[]): number {
  if (boundAfter(cutoff, runs) <= clearLossSeconds(cutoff)) return Number.POSITIVE_INFINITY;
  return limitSeconds(cutoff) * (runs.length === 0 ? cutoff.coldStart : 1);
}

/** Whether the remaining repeats are needless. Once over half have clearly lost, the rest cannot bring the median down. */
export function hasLost(cutoff: Cutoff, runs: readonly number[], repeats: number): boolean {
  if (runs.length === 0 || runs.length >= repeats) return false;
  return boundAfter(cutoff, runs) > (runs.length > repeats / 2 ? clearLossSeconds(cutoff) : limitSeconds(cutoff));
}

/** It continues a sentence about the measured step. */
export function describeLoss(cutoff: Cutoff, runs: readonly number[]): string {
  const [bound, tie] = [boundAfter(cutoff, runs), cutoff.tieSeconds].map(formatSeconds);
  return `was cut off: it takes at least ${bound}, and ${tie} would equal the best so far`;
}

/** A sample that was cut off, with what its `wall_s` is at least. */
export interface BoundSample extends Sample {
  readonly timeoutSeconds: number;
}

/** The samples that bound the metric: the last for each configuration that was cut off, and never measured in full. */
export function boundsOn(metric: string, samples: readonly Sample[]): BoundSample[] {
  const bounds = samples.filter(
    (sample): sample is BoundSample => isCutOff(sample) && Number(sample.timeoutSeconds) > 0,
  );
  if (metric !== WALL_TIME || bounds.length === 0) return [];
  const byKey = new Map(bounds.map((sample) => [configurationKey(sample.configuration), sample]));
  for (const { status, configuration } of samples) if (status === 'ok') byKey.delete(configurationKey(configuration));
  return [...byKey.values()];
}
