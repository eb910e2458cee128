import type { Configuration } from '../space/dimension';

export const SAMPLE_STATUSES = ['ok', 'infeasible', 'timeout', 'failed'] as const;

export type SampleStatus = (typeof SAMPLE_STATUSES)[number];

/**
 * Why a configuration was deployed. A `control` measures the baseline, and a `pair` is one half of a comparison's pair.
 * A `reuse` sample comes from an earlier study and costs no budget.
 */
export type Purpose = 'include' | 'explore' | 'verify' | 'control' | 'pair' | 'reuse';

/**
 * Whether a choice must be deployed at its place in its round, with no other moved across it. Pairs cancel drift only
 * while their halves are neighbours, and a control stands for the deployments around it.
 */
export function keepsItsPlace({ purpose }: Choice): boolean {
  return purpose === 'control' || purpose === 'verify' || purpose === 'pair';
}

export interface Choice {
  readonly configuration: Configuration;
  readonly purpose: Purpose;
}

export interface Failure {
  /** Such as `worker[2].install`. Absent when no step was at fault. */
  readonly step?: string;
  readonly exitStatus?: number;
  /** What happened, with the end of stderr. Secrets are masked. */
  readonly message: string;
  /** The infrastructure was at fault, so it is never held against the configuration. */
  readonly isTransient?: boolean;
}

/** One attempt of one step. */
export interface TimelineEntry {
  readonly step: string;
  readonly attempt: number;
  readonly startedAtMs: number;
  readonly endedAtMs: number;
  readonly outcome: 'ok' | 'failed' | 'interrupted';
  /** The attempt began by restoring the step's snapshot. */
  readonly restored: boolean;
}

/** What one deployment measured. */
export interface Measurement {
  readonly status: SampleStatus;
  /** The median of each metric's repeats. Empty unless the status is `ok`. */
  readonly metrics: Readonly<Record<string, number>>;
  readonly repeats: Readonly<Record<string, readonly number[]>>;
  /** With the status `timeout`: `wall_s` is at least this. */
  readonly timeoutSeconds?: number;
  /** From creating the hosts to destroying them. Absent for a table's rows. */
  readonly deployedSeconds?: number;
  readonly failure?: Failure;
}

/** Lists of samples are always in the order in which they were chosen, however their deployments finished. */
export interface Sample extends Choice, Measurement {
  /** From 1, and 0 for what no round chose: reused samples and a table's rows. */
  readonly round: number;
  /** Only in a model, once drift has been taken out of `metrics`: what they were before. */
  readonly asMeasured?: Readonly<Record<string, number>>;
}

/** A sample as the store keeps it. */
export interface StoredSample extends Sample {
  /** Its place in the study, from 1. */
  readonly number: number;
  /** The workflow id of its deployment. */
  readonly deploymentId: string;
  readonly timeline: readonly TimelineEntry[];
}

/** Whether the sample says something about its configuration, which a transient failure does not. */
export function isConclusive(sample: Sample): boolean {
  return sample.status === 'ok' || !sample.failure?.isTransient;
}

/** The metrics as the deployment gave them, whatever drift has been taken out since. */
export function measuredMetrics({ asMeasured, metrics }: Sample): Readonly<Record<string, number>> {
  return asMeasured ?? metrics;
}

/** Reads own keys only, so that a metric may be called `constructor`. */
export function repeatsOf({ repeats }: Sample, metric: string): readonly number[] {
  return Object.hasOwn(repeats, metric) ? repeats[metric] : [];
}
