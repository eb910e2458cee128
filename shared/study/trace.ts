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
  /** What it would have read if other programs had left it the processors. Phases are told apart by this. */
  readonly undisturbed?: Float64Array;
}

/** One replica's telemetry over time. */
export interface Trace {
  readonly name: string;
  /** Seconds, ascending, from any origin. Row numbers when the source has no clock. */
  readonly t: Float64Array;
  readonly columns: readonly Column[];
}

/**
 * What Sonde records beside use: waiting, and capacity. They say what limits a phase. They do not define phases, since
 * neighbours move most of them. A `total` is counted up, and its column is the rate. docs/limits.md explains each.
 */
export const LIMIT_COLUMNS = {
  cpu_limit_cores: { resource: 'cpu', kind: 'level' },
  cpu_wait_cores: { resource: 'cpu', kind: 'total' },
  cpu_throttled_share: { resource: 'cpu', kind: 'total' },
  kernel_cores: { resource: 'cpu', kind: 'total' },
  runnable_share: { resource: 'cpu', kind: 'total' },
  thread_cores: { resource: 'cpu', kind: 'total' },
  thread_wait_cores: { resource: 'cpu', kind: 'total' },
  service_cores: { resource: 'cpu', kind: 'total' },
  service_thread_cores: { resource: 'cpu', kind: 'total' },
  machine_cores: { resource: 'cpu', kind: 'level' },
  machine_busy_cores: { resource: 'cpu', kind: 'total' },
  disk_wait_threads: { resource: 'disk', kind: 'total' },
  disk_wait_share: { resource: 'disk', kind: 'total' },
  memory_limit_mb: { resource: 'memory', kind: 'level' },
  memory_full_share: { resource: 'memory', kind: 'level' },
  memory_wait_share: { resource: 'memory', kind: 'total' },
  memory_refaults_s: { resource: 'memory', kind: 'total' },
} as const;

/** A user's own column has no resource, whatever its name. */
export function isLimitColumn({ name, resource }: Pick<Column, 'name' | 'resource'>): boolean {
  return resource !== undefined && Object.hasOwn(LIMIT_COLUMNS, name);
}
