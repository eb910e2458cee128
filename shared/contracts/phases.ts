import type { PhaseFindings } from '../study/phases';
import type { PhaseOptions } from '../study/study';

/** A range of a live Prometheus. */
export interface PrometheusSource {
  readonly url: string;
  /** PromQL, by the name of the column. */
  readonly queries: Readonly<Record<string, string>>;
  /** A time with its zone, epoch seconds, or how long ago: "2h". */
  readonly from: string | number;
  /** Now, by default. */
  readonly to?: string | number;
  /** 15s by default. */
  readonly step?: string | number;
  /** The name of the secret that holds a bearer token. */
  readonly token?: string;
}

export interface TraceFiles {
  /** Paths on the worker's machine. */
  readonly traces: readonly string[];
  /** Columns whose values each get a trace of their own. */
  readonly by?: readonly string[];
  /** The time between rows, for files without a clock: "5s". */
  readonly interval?: string | number;
}

export type PhasesInput = PhaseOptions &
  ({ readonly studyId: string } | TraceFiles | { readonly prometheus: PrometheusSource });

/** How the time spent in one phase depends on the dimension that matters most to it. */
export interface PhaseEffect {
  readonly phase: string;
  readonly dimension: string;
  /** "disk-heavy time falls from 48 s to 11 s as buffers_mb rises from 128 to 4,096". */
  readonly text: string;
}

export interface PhasesResult extends PhaseFindings {
  /** The workflow id, for `sonde export`. */
  readonly id: string;
  /** Empty unless the traces come from a study. */
  readonly effects: readonly PhaseEffect[];
}
