import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import {
  BYTES_PER_MB,
  countersOf,
  machineCounters,
  memoryShortage,
  type Reading,
  stalls,
  throttling,
} from '../counters';
import type { Counter } from '../host';
import { parseThread, type Thread, ThreadTally } from '../threads';
import type { HostLimits } from './limits';
import { Cgroup, findOwnCgroups, quotaOf } from './processes/cgroup';
import { readKernelFile, threadIdsOf } from './processes/proc-table';
import type { ProcessInfo } from './processes/process-table';

/** A process's time is counted in hundredths of a second, and rounded down. */
const MOST_UNEXPLAINED_SECONDS = 0.015;
const FULL_READING_EVERY = 20;

/** The threads of one process. */
interface Watched {
  readonly threads: readonly Thread[];
  /** Those that had not run when all were last read. */
  readonly idle: ReadonlySet<Thread>;
  /** The process's time less that of these threads, when all were last read. */
  readonly otherSeconds: number;
}

/** Reads what a local host's threads wait for, and how much the host may use. Without /proc it reads nothing. */
export class WaitingMeter {
  private readonly tally = new ThreadTally();
  private watched = new Map<number, Watched>();
  private readings = 0;
  private capacity?: { readonly cores: number; readonly periodUs?: number };

  constructor(private readonly limits: HostLimits) {}

  /** A process that descends from none of the running steps' supervisors counts as a service. */
  read(members: readonly ProcessInfo[], supervisorPids: ReadonlySet<number>): Counter[] {
    const procStat = readKernelFile('/proc/stat');
    if (!procStat) return [];
    const ofSteps = new Set(supervisorPids);
    for (const pid of ofSteps) for (const member of members) if (member.parentPid === pid) ofSteps.add(member.pid);
    const nowSeconds = performance.now() / 1000;
    const threads = [...this.threadsOf(members)].flatMap(([pid, watched]) =>
      ofSteps.has(pid) ? watched.threads : watched.threads.map((thread) => ({ ...thread, isService: true })),
    );
    const waits = threads.length > 0 || members.length === 0 ? this.tally.update(threads, nowSeconds) : [];
    return [...countersOf([...waits, ...this.cgroupReadings()]), ...machineCounters(procStat)];
  }

  /**
   * Reading every thread each time would double the cost of telemetry. So those that slept through the last interval
   * are read again only when their process has used time that the others do not explain, or when nothing else runs.
   */
  private threadsOf(members: readonly ProcessInfo[]): Map<number, Watched> {
    const earlier = this.watched;
    const isDue = this.readings++ % FULL_READING_EVERY === 0;
    const glances = members.map((member) => (isDue ? undefined : glanceAt(member, earlier.get(member.pid))));
    const isRunning = glances.some((glance) => glance?.threads.some(({ state }) => state === 'runnable'));
    this.watched = new Map(
      members.map((member, at) => [member.pid, (isRunning && glances[at]) || readAll(member, earlier.get(member.pid))]),
    );
    return this.watched;
  }

  private cgroupReadings(): Reading[] {
    const { cgroup, cpu, memory } = this.limits;
    const read = (folder: string, file: string): string => readKernelFile(join(folder, file)) ?? '';
    this.capacity ??= capacityOf(this.limits);
    const { cores, periodUs } = this.capacity;
    const usedFile = memory?.cgroup === cgroup ? 'memory.current' : 'memory.usage_in_bytes';
    return [
      ['cpu_limit_cores', cores],
      ...(cpu && periodUs ? [throttling(read(cpu.cgroup, 'cpu.stat'), periodUs)] : []),
      ...(cgroup ? stalls((resource) => read(cgroup, `${resource}.pressure`)) : []),
      ...(memory
        ? memoryShortage(
            read(memory.cgroup, 'memory.stat'),
            Number.parseInt(read(memory.cgroup, usedFile), 10),
            memory.megabytes * BYTES_PER_MB,
          )
        : []),
    ];
  }
}

function readAll({ pid, cpuSeconds }: ProcessInfo, before: Watched | undefined): Watched {
  const known = new Map(before?.threads.map((thread) => [thread.id, thread]));
  const threads = threadIdsOf(pid).flatMap((id) => {
    const folder = `/proc/${pid}/task/${id}`;
    return readThread(folder, known.get(folder)) ?? [];
  });
  const idle = new Set(threads.filter((thread) => thread === known.get(thread.id)));
  return { threads, idle, otherSeconds: otherSecondsOf(cpuSeconds, threads) };
}

/** Reads only the threads that were not idle. Undefined if that does not account for what the process has used. */
function glanceAt({ cpuSeconds }: ProcessInfo, before: Watched | undefined): Watched | undefined {
  if (!before) return undefined;
  const threads = before.threads.flatMap((thread) =>
    before.idle.has(thread) ? thread : (readThread(thread.id, thread) ?? []),
  );
  const isExplained = otherSecondsOf(cpuSeconds, threads) - before.otherSeconds <= MOST_UNEXPLAINED_SECONDS;
  return isExplained ? { ...before, threads } : undefined;
}

function otherSecondsOf(cpuSeconds: number, threads: readonly Thread[]): number {
  return threads.reduce((rest, { runSeconds }) => rest - runSeconds, cpuSeconds);
}

/** Returns `before` itself for a thread that has slept ever since. */
function readThread(folder: string, before: Thread | undefined): Thread | undefined {
  const schedstat = readKernelFile(`${folder}/schedstat`) ?? '';
  if (before?.state === 'asleep' && before.runSeconds === Number.parseInt(schedstat, 10) / 1e9) return before;
  return parseThread(folder, (file) => (file === 'schedstat' ? schedstat : readKernelFile(`${folder}/${file}`)));
}

/** The worker may have a quota itself, as in a container, and its hosts are under that too. */
function capacityOf({ cpu, pinning }: HostLimits): { cores: number; periodUs?: number } {
  const own = findOwnCgroups();
  const [ofHost, ofWorker] = [cpu?.cgroup, own.cpu ?? own.unified].map((folder) =>
    folder ? quotaOf(new Cgroup(folder)) : undefined,
  );
  const bounds = [ofHost?.cores, ofWorker?.cores, pinning?.processors.length].flatMap((cores) => cores ?? []);
  return { cores: Math.min(availableParallelism(), ...bounds), periodUs: ofHost?.periodUs };
}
