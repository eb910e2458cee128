import { keyOf, type ProcessInfo } from './processes/process-table';

interface Share {
  readonly parentKey?: string;
  /** What has been counted for it. */
  readonly amount: number;
  /** Its reading lacked a child's amount. It gets one more, since the child may have gone just after it was read. */
  readonly isAwaitingChild: boolean;
}

/**
 * A total that only rises, over processes that come and go. The kernel adds a process's amount to its parent's when
 * that collects it, which is how children that live between two readings are counted. So what had been counted for
 * a process that has gone is taken off the growth of its nearest living ancestor.
 */
export class Tally {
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
      let heir: string | undefined = key;
      while (heir && !present.has(heir)) heir = this.shares.get(heir)?.parentKey;
      if (heir) counted.set(heir, (counted.get(heir) ?? 0) + amount);
    }
    return counted;
  }
}
