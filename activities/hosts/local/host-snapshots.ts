import { readRecord, writeRecord } from '../../files/disk';
import type { HostFolder } from './folder';
import type { Membership } from './processes/membership';
import { Pause } from './processes/pause';
import { pollUntil } from './processes/poll';
import { isAlive, type ProcessId, refreshed } from './processes/process-table';
import { Snapshots } from './snapshots/snapshots';

/** Some containers' first process collects orphans only every second or two, and some never. */
const COLLECTION_TIMEOUT_MS = 5000;

/** Snapshots of files that live processes are using. */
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
      writeRecord(this.host.witnessesFile, paused);
      return this.files.take(id, new Set(paused.flatMap(({ pid }) => this.membership.table.mappedInodesOf(pid))));
    });
  }

  /** A restore brings back lock files, and a server refuses to start while the id in its own is still a zombie's. */
  async restore(id: string): Promise<void> {
    await this.files.restore(id);
    const witnesses = readRecord<ProcessId[]>(this.host.witnessesFile) ?? [];
    await pollUntil(() => refreshed(this.membership.table, witnesses).every(isAlive), COLLECTION_TIMEOUT_MS);
  }
}
