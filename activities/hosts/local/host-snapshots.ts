import { rmSync } from 'node:fs';
import { readRecord, writeRecord } from '../../files/disk';
import { pollLocally } from '../poll';
import type { HostFolder } from './folder';
import { type Membership, signalAll } from './membership';
import { isAlive, keyOf, type ProcessId, type ProcessInfo, refreshed } from './processes/process-table';
import { layerId, Snapshots } from './snapshots/snapshots';

/** Some containers' first process collects orphans only every second or two, and some never. */
const COLLECTION_TIMEOUT_MS = 5000;
/** A process deep in a system call stops only when that returns. The snapshot goes ahead without it after this. */
const PAUSE_TIMEOUT_MS = 5000;

/** Snapshots of files that live processes are using. Those are paused while a snapshot is taken. */
export class HostSnapshots {
  private readonly files: Snapshots;

  constructor(
    private readonly host: HostFolder,
    private readonly membership: Membership,
  ) {
    this.files = new Snapshots(host.snapshots, [host.work, ...host.record.outsideRoots]);
  }

  has(id: string): boolean {
    return this.files.has(id);
  }

  take(id: string): Promise<void> {
    return new Pause(this.host, this.membership).during((paused) => {
      // Those of earlier snapshots that are still listed may be named in a layer's lock files.
      const earlier = refreshed(this.membership.table, this.witnesses()).filter(
        (each) => !paused.some(({ pid }) => pid === each.pid),
      );
      writeRecord(this.host.pausedAtSnapshotFile, [...earlier, ...paused]);
      return this.files.take(id, new Set(paused.flatMap(({ pid }) => this.membership.table.mappedInodesOf(pid))));
    });
  }

  async restore(id: string): Promise<void> {
    await this.files.restore(id);
    await this.untilCollected();
  }

  async saveLayer(layer: number): Promise<void> {
    if (!this.has(layerId(layer))) await this.take(layerId(layer));
  }

  /** No process of the host may be running. */
  async rollBack(layer: number): Promise<void> {
    await this.files.rollBack(layer);
    await this.untilCollected();
  }

  /**
   * A restore brings back lock files, and a server refuses to start while the process id in its lock file is still a
   * zombie's. So this waits until the processes that have ended since the snapshot are collected.
   */
  private async untilCollected(): Promise<void> {
    const paused = this.witnesses();
    await pollLocally(() => refreshed(this.membership.table, paused).every(isAlive), COLLECTION_TIMEOUT_MS);
  }

  private witnesses(): ProcessId[] {
    return readRecord<ProcessId[]>(this.host.pausedAtSnapshotFile) ?? [];
  }
}

/** Written before anything is paused, so that the next worker can undo what a killed one began. */
interface PauseRecord {
  readonly worker: ProcessId;
  /** In the order in which they were stopped. Empty when the cgroup is frozen instead. */
  readonly stopped: ProcessId[];
}

/** Holds a host's processes still. */
export class Pause {
  constructor(
    private readonly host: HostFolder,
    private readonly membership: Membership,
  ) {}

  async during(action: (paused: readonly ProcessInfo[]) => Promise<void>): Promise<void> {
    this.resumeIfAbandoned();
    const members = this.membership.of(this.host.jobs());
    if (members.length === 0) return action([]);
    const [worker] = this.membership.table.some([process.pid]);
    const record: PauseRecord = { worker, stopped: [] };
    try {
      await (this.canFreeze() ? this.freeze(record) : this.stopAll(record, members));
      await action(members);
    } finally {
      this.resume();
    }
  }

  resumeIfAbandoned(): void {
    const record = readRecord<PauseRecord>(this.host.pauseFile);
    if (record && this.membership.survivorsOf([record.worker]).length === 0) this.resume();
  }

  resume(): void {
    const record = readRecord<PauseRecord>(this.host.pauseFile);
    if (!record) return;
    if (this.canFreeze()) this.host.cgroup?.set('cgroup.freeze', 0);
    for (const each of record.stopped.reverse()) signalAll(this.membership.survivorsOf([each]), 'SIGCONT');
    rmSync(this.host.pauseFile, { force: true });
  }

  private canFreeze(): boolean {
    return this.host.cgroup?.has('cgroup.freeze') ?? false;
  }

  private async freeze(record: PauseRecord): Promise<void> {
    writeRecord(this.host.pauseFile, record);
    this.host.cgroup?.set('cgroup.freeze', 1);
    await pollLocally(() => this.host.cgroup?.numberIn('cgroup.events', 'frozen') === 1, PAUSE_TIMEOUT_MS);
  }

  /** Parents stop first and continue last, since a parent such as `su` that sees its child stop then stops itself. */
  private async stopAll(record: PauseRecord, members: readonly ProcessInfo[]): Promise<void> {
    const signalled = new Set(record.stopped.map(keyOf));
    const running = members.filter((each) => isRunning(each) && !signalled.has(keyOf(each)));
    if (running.length === 0) return;
    const parents = running.filter(({ parentPid }) => !running.some(({ pid }) => pid === parentPid));
    record.stopped.push(...parents);
    writeRecord(this.host.pauseFile, record);
    signalAll(parents, 'SIGSTOP');
    await pollLocally(() => !this.membership.survivorsOf(parents).some(isRunning), PAUSE_TIMEOUT_MS);
    await this.stopAll(record, this.membership.of(this.host.jobs()));
  }
}

function isRunning({ state }: ProcessInfo): boolean {
  return state === 'running';
}
