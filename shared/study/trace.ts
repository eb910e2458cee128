export const RESOURCES = ['cpu', 'memory', 'disk', 'network'] as const;

export type Resource = (typeof RESOURCES)[number];

export interface Column {
  readonly name: string;
  /** What it measures, when a higher reading is known to mean more use of that. */
  readonly resource?: Resource;
  /** The reading covers the whole machine, not only the replica. */
  readonly isMachineWide?: boolean;
  /** One for each row; NaN where the reading is missing. */
  readonly values: Float64Array;
}

/** One replica's telemetry over time. */
export interface Trace {
  readonly name: string;
  /** Seconds, ascending, from any origin. Row numbers when the source has no clock. */
  readonly t: Float64Array;
  readonly columns: readonly Column[];
}
