import { clamp } from '../../numerics/statistics';
import type { LimitKind } from '../../study/phases';
import type { Use } from './use';

// The thresholds here are checked by `npm run bench:phases -- --only limits`.

/** A thread, or a host's cores, that is in use for this part of the time has no more to give. */
const SATURATED = 0.85;
/** Work for this many times the cores that there are would use more of them. */
const SURPLUS = 1.25;
/** Between these shares of sleep, a replica is neither held back by its own work nor plainly waiting. */
const LITTLE_SLEEP = 0.25;
const MOSTLY_ASLEEP = 0.7;
/** When waiting for neighbours leaves less than this part of the time, the little that is left shows nothing. */
const LEAST_LEFT = 0.05;
/** From this part of the time spent waiting for storage, the work that goes with the waits counts as the same limit. */
const NOTABLE_STALL = 0.2;
/** Threads that take turns are runnable together while one hands over to the next, and for longer on a busy machine. */
const MOST_IN_TURNS = 1.5;
/** Asynchronous I/O is waited for in ordinary sleep, so sleep beside this much traffic may be the disk's doing. */
const NOTABLE_MB_S = 2;
const PAGES_PER_MB = 256;

export const COMPUTING: readonly LimitKind[] = ['cores', 'thread', 'cpu'];

/** One limit, for a part of a period. */
export interface Finding {
  readonly kind: LimitKind;
  readonly share: number;
  /** The cores, the busy threads or the megabytes. */
  readonly size?: number;
  /** With `cores`: it got them all, which neighbours can prevent. */
  readonly isReached?: boolean;
  readonly wantsCores?: boolean;
  /** With `disk`: the part of its share that was spent in the kernel, and not waiting. */
  readonly kernelPart?: number;
  /** Which part of a replica with services has the busy thread, or uses most of the cores. */
  readonly part?: 'step' | 'service';
  /** Whose limit it is, in a deployment of several replicas. Absent there for the machine that they share. */
  readonly component?: string;
  /** The readings cover a whole machine, whoever runs on it. */
  readonly isOfMachine?: boolean;
}

export interface Surroundings {
  /** What the deployment's other replicas use of the same machine. */
  readonly siblingCores: number;
  /** False when the whole run shows that it never used a disk. Its uninterruptible sleep then has another cause. */
  readonly usesDisk: boolean;
}

/** The part of the time for which some thread was runnable. */
export function activeShare({ cpu, wait, runnable, thread, threadWait }: Use): number {
  return clamp(Math.min(cpu + wait, runnable), Math.min(1, thread + threadWait), 1);
}

function hasFreeCores({ machineCores, machineBusy }: Use): boolean {
  return machineCores - machineBusy >= Math.max(1, machineCores / 4);
}

/** The cores that it was entitled to and had work for, and that other programs used instead. */
export function lostCores(use: Use, siblingCores: number): number {
  const { cpu, wait, capacity, throttled, machineBusy } = use;
  // A replica that may run on any core does not wait for neighbours while many are free.
  if (capacity >= use.machineCores && hasFreeCores(use)) return 0;
  const wanted = Math.min(cpu + wait, capacity * activeShare(use));
  const lost = (wanted - cpu) * (1 - Math.min(1, throttled || 0));
  return Math.max(0, Math.min(lost, machineBusy - cpu - siblingCores)) || 0;
}

/**
 * Divides a period among the limits that held. The time that neighbours took is left out first, so that a busy machine
 * gives the answer that a quiet one would. The largest comes first, and what none explains is left over.
 */
export function judge(use: Use, surroundings: Surroundings): Finding[] {
  if ([use.cpu, use.wait, use.capacity].some(Number.isNaN)) return [];
  return findingsOf(onlyHandsOver(use) ? { ...use, wait: 0, threadWait: 0 } : use, surroundings)
    .filter(({ share }) => share > 0)
    .sort((left, right) => right.share - left.share);
}

/**
 * It runs on about one core while another stands idle, and no thread has work throughout. Its threads then wait only
 * for each other to leave a core, as those of a pool do that is given one job at a time.
 */
function onlyHandsOver({ cpu, throttled, thread, threadWait, machineCores, machineBusy }: Use): boolean {
  const hasRoom = machineCores - machineBusy >= 0.5 && !(throttled > 1 - SATURATED);
  return hasRoom && cpu >= SATURATED && cpu < 1 / SATURATED && thread + threadWait < SATURATED;
}

function findingsOf(use: Use, { siblingCores, usesDisk }: Surroundings): Finding[] {
  const { cpu, capacity, throttled, thread, threadWait } = use;
  const lost = lostCores(use, siblingCores);
  const lostShare = lost / (cpu + lost) || 0;
  // The kernel's pressure misses waits for a journal, and a look at the threads misses brief waits.
  const onDisk = usesDisk ? Math.max(use.diskWait, use.diskStall || 0) : 0;
  const stalled = Math.max(onDisk, (isShortOfMemory(use) && use.memoryWait) || 0);

  if (throttled >= 0.5 || cpu >= SATURATED * capacity) {
    return [atCores(use, Math.min(1, Math.max(throttled || 0, cpu / capacity)), true)];
  }
  const threadShare = Math.min(1, thread / Math.max(1 - threadWait, thread)) || 0;
  if (threadShare >= SATURATED && !isShortOfMemory(use)) return [computing(use, threadShare, true)];

  const active = activeShare(use);
  const running = Math.max(active * (1 - lostShare), Math.min(1, cpu));
  const asleep = Math.max(0, 1 - active - stalled);
  const total = running + stalled + asleep;
  if (total < LEAST_LEFT) return [{ kind: 'neighbours', share: 1 - total }];
  const stall = stallOf(use, stalled / total, running / total);
  if (stall.kind === 'memory' && stalled >= NOTABLE_STALL * total) return [stall];
  if (asleep <= LITTLE_SLEEP * total) return [computing(use, (running + stalled) / total - stall.share, false), stall];
  // Processes too short-lived to be measured are still sighted, and the sleep of their parent says nothing.
  const isHidden = use.runnable - active + (usesDisk ? 0 : use.diskWait) > 1 - MOSTLY_ASLEEP;
  const isWaiting = asleep >= MOSTLY_ASLEEP * total && !isHidden && !(use.readMb + use.writtenMb >= NOTABLE_MB_S);
  return [{ kind: isWaiting ? 'waiting' : 'unknown', share: asleep / total }, stall];
}

/**
 * Reading pages back costs processor time too, so all the work of a replica that is short of memory goes to that.
 * So do syncs, and on a fast disk the kernel's work on one takes as long as the wait for it.
 */
function stallOf(use: Use, stalled: number, running: number): Finding {
  const work = stalled >= NOTABLE_STALL ? running : 0;
  if (isShortOfMemory(use)) return { kind: 'memory', share: stalled + work, size: use.memoryLimitMb };
  const inKernel = work * (Math.min(1, use.kernel / use.cpu) || 0);
  return { kind: 'disk', share: stalled + inKernel, kernelPart: inKernel / (stalled + inKernel) };
}

/** Its memory is full, and most of what it reads from the disk is what it had to drop. */
function isShortOfMemory({ memoryFull, refaults, readMb }: Use): boolean {
  return memoryFull >= SATURATED && refaults / PAGES_PER_MB >= Math.max(NOTABLE_MB_S, readMb / 2 || 0);
}

/**
 * How many cores it has work for while it runs. Threads that take turns are not runnable together, and those that are
 * runnable together may have little to do, so it is the lesser of the two counts.
 */
function parallelismOf(use: Use): number {
  return Math.max(1, Math.min(use.cpu / use.thread, (use.cpu + use.wait) / activeShare(use)) || 1);
}

function computing(use: Use, share: number, isThreadSaturated: boolean): Finding {
  // A thread that waits beside free cores is held by something out of sight, such as the quota of a parent cgroup.
  if (hasFreeCores(use) && use.threadWait >= use.thread / 2) return { kind: 'cpu', share, part: partOf(use) };
  // However its threads divide the work, it could fill a fraction of one core.
  if (share >= Math.max(1 - LITTLE_SLEEP, SURPLUS * use.capacity)) return atCores(use, share, false);
  const parallelism = parallelismOf(use);
  const isInTurns = share >= 1 - LITTLE_SLEEP && parallelism < MOST_IN_TURNS && use.cpu < 1 / SATURATED;
  if (!isThreadSaturated && !isInTurns) {
    // Threads that hardly ever wait for a core have no use for another.
    const wantsCores = use.wait <= (SURPLUS - 1) * use.cpu && use.capacity > 1 ? false : undefined;
    return { kind: 'cpu', share, wantsCores, part: partOf(use) };
  }
  const threads = Math.floor(parallelism + 1 - SATURATED);
  if (threads >= use.capacity) return atCores(use, share, false);
  return {
    kind: 'thread',
    share,
    size: threads,
    wantsCores: false,
    part: partOf(use, use.serviceThread >= SATURATED * use.thread),
  };
}

/** A program often starts a thread for each core that it sees, so one with no surplus of work may still gain. */
function atCores(use: Use, share: number, isReached: boolean): Finding {
  const wantsCores = (isReached && parallelismOf(use) >= SURPLUS * use.capacity) || undefined;
  const part = partOf(use);
  return { kind: 'cores', share, size: use.capacity, isReached, wantsCores, part };
}

/** Services that use under this part of a replica's processor time are taken to have nothing to do with the step. */
export const WORKING_SHARE = 0.01;

function partOf({ services, cpu }: Use, isServices = services >= cpu / 2): Finding['part'] {
  if (!(services >= WORKING_SHARE * cpu)) return undefined;
  return isServices ? 'service' : 'step';
}
