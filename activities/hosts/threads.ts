import type { Reading } from './counters';

/** One thread at one moment. Its amounts count from its start. */
export interface Thread {
  readonly id: string;
  readonly runSeconds: number;
  /** Runnable, but not running. The kernel adds a wait only when it ends. */
  readonly waitSeconds: number;
  /** `disk` is the kernel's uninterruptible sleep. Unlike its I/O wait, that includes waiting for a journal. */
  readonly state: 'runnable' | 'disk' | 'asleep';
  /** How often it has gone to sleep. */
  readonly sleeps: number;
  /** It is known to be no part of a running step. */
  readonly isService?: boolean;
}

/** Where the kernel holds a parent until its child has started a program. It looks just like waiting for the disk. */
const STARTING_A_CHILD = /fork|clone/;

/** From a thread's files in /proc. Undefined if it has gone, or the kernel keeps no such counts. */
export function parseThread(
  id: string,
  textOf: (file: 'schedstat' | 'status' | 'wchan') => string | undefined,
): Thread | undefined {
  const [runNs, waitNs, turns] = (textOf('schedstat') ?? '').split(' ').map(Number);
  const status = textOf('status') ?? '';
  const letter = /^State:\s*(\w)/m.exec(status)?.[1];
  const sleeps = Number(/^voluntary_ctxt_switches:\s*(\d+)/m.exec(status)?.[1]);
  // A kernel that does not count shows zeros, even for a thread that has run and slept.
  if (!letter || !(turns > 0 || (turns === 0 && sleeps === 0))) return undefined;
  const isOnDisk = letter === 'D' && !STARTING_A_CHILD.test(textOf('wchan') ?? '');
  const state = letter === 'R' ? 'runnable' : isOnDisk ? 'disk' : 'asleep';
  return { id, runSeconds: runNs / 1e9, waitSeconds: waitNs / 1e9, state, sleeps };
}

/** What one thread did between two readings, in seconds. */
interface Spell {
  readonly run: number;
  readonly wait: number;
  readonly disk: number;
  readonly isService?: boolean;
}

interface Remembered extends Thread {
  /** Its sleep is put down to the disk, since that is where it was when it was last seen not to be runnable. */
  readonly sleepsOnDisk?: boolean;
}

/** Totals of how a host's threads spend their time. They only rise, while threads come and go. */
export class ThreadTally {
  private readonly totals = new Map<Reading[0], number>();
  private known = new Map<string, Remembered>();
  private lastSeconds?: number;

  update(threads: readonly Thread[], nowSeconds: number): Reading[] {
    const elapsed = Math.max(0, nowSeconds - (this.lastSeconds ?? nowSeconds));
    const known = threads.map((thread): Remembered => {
      const before = this.known.get(thread.id)?.sleepsOnDisk;
      return { ...thread, sleepsOnDisk: thread.state === 'runnable' ? before : thread.state === 'disk' };
    });
    const spells = known.map((thread) => spellOf(thread, this.known.get(thread.id), elapsed));
    const services = spells.filter(({ isService }) => isService);
    this.known = new Map(known.map((thread) => [thread.id, thread]));
    this.lastSeconds = nowSeconds;
    const busiest = busiestOf(spells);
    const growth: Reading[] = [
      ['cpu_wait_cores', totalOf(spells, 'wait')],
      ['disk_wait_threads', totalOf(spells, 'disk')],
      ['runnable_share', threads.some(({ state }) => state === 'runnable') ? elapsed : 0],
      ['thread_cores', busiest.run],
      ['thread_wait_cores', busiest.wait],
      ['service_cores', totalOf(services, 'run')],
      ['service_thread_cores', busiestOf(services).run],
    ];
    for (const [name, amount] of growth) this.totals.set(name, (this.totals.get(name) ?? 0) + amount);
    return [...this.totals].filter(([name]) => !name.startsWith('service_') || this.totals.get('service_cores'));
  }
}

function spellOf(now: Remembered, before: Thread | undefined, elapsed: number): Spell {
  if (!before || before.runSeconds > now.runSeconds) return firstSpellOf(now, elapsed);
  const run = now.runSeconds - before.runSeconds;
  const rest = Math.max(0, elapsed - run);
  // This also catches a wait that has not ended, and time that a hypervisor stole.
  const neverSlept = before.state === 'runnable' && now.state === 'runnable' && now.sleeps === before.sleeps;
  const wait = neverSlept ? rest : Math.min(rest, Math.max(0, now.waitSeconds - before.waitSeconds));
  return { run, wait, disk: now.sleepsOnDisk ? rest - wait : 0, isService: now.isService };
}

/** Short-lived threads mostly start and end unseen, so one that is caught stands for them over the whole interval. */
function firstSpellOf({ runSeconds, waitSeconds, state, isService }: Thread, elapsed: number): Spell {
  const waitedShare = waitSeconds / (runSeconds + waitSeconds) || 0;
  return {
    run: Math.min(runSeconds, elapsed),
    wait: state === 'runnable' ? elapsed * waitedShare : Math.min(waitSeconds, elapsed),
    disk: state === 'disk' ? Math.max(0, elapsed - runSeconds - waitSeconds) : 0,
    isService,
  };
}

function busiestOf(spells: readonly Spell[]): Spell {
  const isBusier = (one: Spell, other: Spell): boolean => (one.run - other.run || one.wait - other.wait) > 0;
  return spells.reduce((most, spell) => (isBusier(spell, most) ? spell : most), { run: 0, wait: 0, disk: 0 });
}

function totalOf(spells: readonly Spell[], key: 'run' | 'wait' | 'disk'): number {
  return spells.reduce((total, spell) => total + spell[key], 0);
}
