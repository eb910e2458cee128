import { type Configuration, configurationKey } from '../space/dimension';

/** The ways in which a deployment does not run. */
export const FAILING_STATUSES = ['infeasible', 'timeout', 'failed'] as const;

export type FailingStatus = (typeof FAILING_STATUSES)[number];

export const SAMPLE_STATUSES = ['ok', 'cutoff', ...FAILING_STATUSES] as const;

export type SampleStatus = (typeof SAMPLE_STATUSES)[number];

/** `cutoff` is absent while there is none, so that a study without a cutoff never mentions one. */
export type StatusCounts = Readonly<Record<'ok' | FailingStatus, number>> & { readonly cutoff?: number };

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
  /** Why it did not end `ok`, in one line, with secrets masked. Absent when its worker was lost, and before 0.2.0. */
  readonly reason?: string;
}

/** What one deployment measured. */
export interface Measurement {
  readonly status: SampleStatus;
  /** The median of each metric's repeats. Empty unless the status is `ok`. */
  readonly metrics: Readonly<Record<string, number>>;
  readonly repeats: Readonly<Record<string, readonly number[]>>;
  /** With the status `timeout` or `cutoff`: `wall_s` is at least this. */
  readonly timeoutSeconds?: number;
  /** From creating the hosts to destroying them, less `waitedSeconds`. Absent for a table's rows. */
  readonly deployedSeconds?: number;
  /** How long it waited for room, quota or a free machine. Absent when it did not. */
  readonly waitedSeconds?: number;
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

/** The goal's `cutoff` stopped it. It is no failure, and has no values: only its `wall_s` has a lower bound. */
export function isCutOff({ status }: Pick<Sample, 'status'>): boolean {
  return status === 'cutoff';
}

/** Whether the sample tells if its configuration runs to the end, which a transient failure and a cutoff do not. */
export function isConclusive(sample: Sample): boolean {
  return sample.status === 'ok' || !(sample.failure?.isTransient || isCutOff(sample));
}

/**
 * Whether a deployment only tries a configuration out, so that it may be given up early. One that the user asked for,
 * a control and half of a pair must come to their own end.
 */
export function isTrial({ baseline }: { readonly baseline?: Configuration }, purpose: Purpose): boolean {
  return purpose === 'explore' || (purpose === 'verify' && !baseline);
}

/** The samples in which the configuration ended `ok`. */
export function okSamplesOf(configuration: Configuration, samples: readonly Sample[]): Sample[] {
  const key = configurationKey(configuration);
  return samples.filter((sample) => sample.status === 'ok' && configurationKey(sample.configuration) === key);
}

export function countStatuses(samples: readonly Pick<Sample, 'status'>[]): StatusCounts {
  return samples.reduce(withOneMore, { ok: 0, infeasible: 0, timeout: 0, failed: 0 });
}

export function withOneMore(counts: StatusCounts, { status }: Pick<Sample, 'status'>): StatusCounts {
  return { ...counts, [status]: (counts[status] ?? 0) + 1 };
}

/** The metrics as the deployment gave them, whatever drift has been taken out since. */
export function measuredMetrics({ asMeasured, metrics }: Sample): Readonly<Record<string, number>> {
  return asMeasured ?? metrics;
}

/** Reads own keys only, so that a metric may be called `constructor`. */
export function repeatsOf({ repeats }: Sample, metric: string): readonly number[] {
  return Object.hasOwn(repeats, metric) ? repeats[metric] : [];
}
