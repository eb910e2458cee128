import { sum } from '../../numerics/statistics';
import { countWhile } from '../../numerics/vectors';
import type { LIMIT_COLUMNS, Trace } from '../../study/trace';

/** One replica's telemetry during one run of the measured step. Its `t` counts from the start of that run. */
export interface ReplicaTrace {
  /** With every column that was recorded. */
  readonly trace: Trace;
  readonly component: string;
  /** It runs the measured step. */
  readonly isMeasured: boolean;
  /** The replicas for which this is true are on one machine. */
  readonly sharesMachine: boolean;
}

/** The replicas of a deployment, over one run of the measured step. */
export type Run<Replica extends ReplicaTrace = ReplicaTrace> = readonly Replica[];

export interface Period {
  readonly fromSeconds: number;
  readonly toSeconds: number;
}

/** The column behind each figure. */
const COLUMNS = {
  cpu: 'cpu_cores',
  readMb: 'disk_read_mb_s',
  writtenMb: 'disk_write_mb_s',
  capacity: 'cpu_limit_cores',
  wait: 'cpu_wait_cores',
  throttled: 'cpu_throttled_share',
  kernel: 'kernel_cores',
  runnable: 'runnable_share',
  thread: 'thread_cores',
  threadWait: 'thread_wait_cores',
  services: 'service_cores',
  serviceThread: 'service_thread_cores',
  machineCores: 'machine_cores',
  machineBusy: 'machine_busy_cores',
  diskWait: 'disk_wait_threads',
  diskStall: 'disk_wait_share',
  memoryLimitMb: 'memory_limit_mb',
  memoryFull: 'memory_full_share',
  memoryWait: 'memory_wait_share',
  refaults: 'memory_refaults_s',
} as const satisfies Record<string, keyof typeof LIMIT_COLUMNS | 'cpu_cores' | `disk_${string}_mb_s`>;

/** Means over a period. A figure that was not read is NaN, so no test of it holds. */
export type Use = Readonly<Record<keyof typeof COLUMNS, number>>;

export function useOf(trace: Trace, period: Period): Use {
  return Object.fromEntries(Object.entries(COLUMNS).map(([key, name]) => [key, meanOf(trace, name, period)])) as Use;
}

export function wholeOf({ t }: Trace): Period {
  return { fromSeconds: 0, toSeconds: t[t.length - 1] };
}

/** A row covers the time since the row before it. */
function meanOf({ t, columns }: Trace, name: string, { fromSeconds, toSeconds }: Period): number {
  const values = columns.find((column) => column.name === name && column.resource)?.values;
  if (!values) return Number.NaN;
  let [total, seconds] = [0, 0];
  for (let row = countWhile(t.length, (at) => t[at] <= fromSeconds); row < t.length; row++) {
    const overlap = Math.min(t[row], toSeconds) - Math.max(t[row - 1] ?? 0, fromSeconds);
    if (overlap <= 0) break;
    if (Number.isNaN(values[row])) continue;
    total += overlap * values[row];
    seconds += overlap;
  }
  return total / seconds;
}

/** The replicas of one machine, as though they were one. Their quotas and memory stay their own. */
export function together(uses: readonly Use[]): Use {
  const total = (key: keyof Use): number => sum(uses.map((use) => use[key] || 0));
  const busiest = uses.reduce((most, use) => (use.thread > most.thread ? use : most));
  return {
    ...busiest,
    cpu: total('cpu'),
    kernel: total('kernel'),
    wait: total('wait'),
    diskWait: total('diskWait'),
    runnable: Math.min(1, total('runnable')),
    capacity: Math.min(busiest.machineCores, total('capacity')),
    throttled: 0,
    services: 0,
  };
}
