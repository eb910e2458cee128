import { textIfPresent } from '../../files/disk';
import { BYTES_PER_MB, counter, networkCounters } from '../counters';
import type { Counter } from '../host';
import type { HostFolder } from './folder';
import type { Membership } from './membership';
import { keyOf, type ProcessInfo, refreshed } from './processes/process-table';
import { WaitingMeter } from './waiting-meter';

/** Reads a host's counters. Totals rise from reading to reading of one meter, from no particular origin. */
export class Meter {
  private readonly cpuSeconds = new RisingTotal();
  private readonly kernelSeconds = new RisingTotal();
  private readonly readBytes = new RisingTotal();
  private readonly writtenBytes = new RisingTotal();
  private readonly supervisorPids = new Set<number>();
  private readonly waiting: WaitingMeter;
  private readonly hasDiskCounts: boolean;
  /** Undefined until the first reading. */
  private tallied?: readonly ProcessInfo[];

  constructor(
    private readonly host: HostFolder,
    private readonly membership: Membership,
  ) {
    this.hasDiskCounts = membership.table.diskOf(process.pid) !== undefined;
    this.waiting = new WaitingMeter(host.record.limits);
  }

  /**
   * A supervisor inherits all that its job used, so it is read until the returned function is called, and once more
   * then. That counts even a job that starts and ends between two readings.
   */
  watch(supervisorPid: number): () => void {
    this.supervisorPids.add(supervisorPid);
    return () => {
      if (this.tallied) this.update();
      this.supervisorPids.delete(supervisorPid);
    };
  }

  read(): Counter[] {
    const members = this.update();
    const cgroupUs = this.host.cgroup?.numberIn('cpu.stat', 'usage_usec');
    const own = [
      ['cpu_cores', cgroupUs ?? this.cpuSeconds.total, cgroupUs === undefined ? 1 : 1e6],
      ['kernel_cores', this.kernelSeconds.total, 1],
      ['memory_mb', this.memoryBytes(members), BYTES_PER_MB],
      ['disk_read_mb_s', this.readBytes.total, BYTES_PER_MB],
      ['disk_write_mb_s', this.writtenBytes.total, BYTES_PER_MB],
    ] as const;
    return [
      ...own.flatMap(([name, amount, unit]) => (amount === undefined ? [] : [counter(name, amount / unit)])),
      // The kernel keeps no count of a process's own traffic.
      ...networkCounters(textIfPresent('/proc/net/dev') ?? '', true),
      ...this.waiting.read(members, this.supervisorPids),
    ];
  }

  /** Returns the host's live processes. */
  private update(): ProcessInfo[] {
    const { table } = this.membership;
    const supervisors = table.some([...this.supervisorPids]);
    const members = this.membership.of(this.host.jobs());
    const keys = new Set(members.map(keyOf));
    // A zombie is no member, but its amounts have not passed to its parent yet.
    const zombies = refreshed(
      table,
      (this.tallied ?? []).filter((each) => !keys.has(keyOf(each)) && !this.supervisorPids.has(each.pid)),
    );
    this.tallied = [...supervisors, ...members, ...zombies].sort((one, other) => one.started - other.started);
    const disks = new Map(this.tallied.map((each) => [each, table.diskOf(each.pid)]));
    this.cpuSeconds.update(this.tallied, ({ cpuSeconds }) => cpuSeconds);
    this.kernelSeconds.update(this.tallied, ({ kernelSeconds }) => kernelSeconds);
    if (this.hasDiskCounts) {
      this.readBytes.update(this.tallied, (each) => disks.get(each)?.readBytes);
      this.writtenBytes.update(this.tallied, (each) => disks.get(each)?.writtenBytes);
    }
    return members;
  }

  /** Shared pages count once, as the most that any one process holds: an exact sum would stall the workload. */
  private memoryBytes(members: readonly ProcessInfo[]): number | undefined {
    const uses = this.membership.table.memoryOf(members.map(({ pid }) => pid));
    if (uses.length === 0 && members.length > 0) return undefined;
    const sharedBytes = Math.max(0, ...uses.map((use) => use.sharedBytes));
    return uses.reduce((bytes, use) => bytes + use.privateBytes, sharedBytes);
  }
}

interface Share {
  readonly parentKey?: string;
  /** What has been counted for it. */
  readonly amount: number;
  /** Its reading lacked a child's amount. The next one may hold it, if the child was collected just after this one. */
  readonly isAwaitingChild: boolean;
}

/**
 * A total that only rises, over processes that come and go. The kernel adds a process's amount to its parent's when
 * that collects it, which is how children that live between two readings are counted. So what had been counted for
 * a process that has gone is taken off the growth of its nearest living ancestor.
 */
export class RisingTotal {
  private shares = new Map<string, Share>();
  /** Undefined when there are processes, and none can be read. */
  total?: number;
  private sum = 0;

  /** Parents must have been read before their children, or one collected in between would count twice. */
  update(processes: readonly ProcessInfo[], amountOf: (member: ProcessInfo) => number | undefined): void {
    const keysByPid = new Map(processes.map((member) => [member.pid, keyOf(member)]));
    const counted = this.countedFor(new Set(keysByPid.values()));
    const shares = new Map<string, Share>();
    let isReadable = processes.length === 0;
    for (const member of processes) {
      const key = keyOf(member);
      const before = counted.get(key) ?? 0;
      const reading = amountOf(member);
      const amount = reading ?? before;
      const isAwaitingChild = amount < before && !this.shares.get(key)?.isAwaitingChild;
      isReadable ||= reading !== undefined;
      this.sum += Math.max(0, amount - before);
      const parentKey = keysByPid.get(member.parentPid);
      shares.set(key, { parentKey, amount: isAwaitingChild ? before : amount, isAwaitingChild });
    }
    this.shares = shares;
    this.total = isReadable ? this.sum : undefined;
  }

  private countedFor(present: ReadonlySet<string>): Map<string, number> {
    const counted = new Map<string, number>();
    for (const [key, { amount }] of this.shares) {
      let ancestor: string | undefined = key;
      while (ancestor && !present.has(ancestor)) ancestor = this.shares.get(ancestor)?.parentKey;
      if (ancestor) counted.set(ancestor, (counted.get(ancestor) ?? 0) + amount);
    }
    return counted;
  }
}
