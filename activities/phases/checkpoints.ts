import { KEYS } from '../store/keys';
import type { Store } from '../store/store';

const LEAST_INTERVAL_MS = 1000;

/** Training offers a checkpoint after every epoch, which can be far more often than is worth writing. */
export class Checkpoints {
  private lastAtMs = 0;
  private writing: Promise<void> = Promise.resolve();

  constructor(
    private readonly store: Store,
    private readonly runId: string,
  ) {}

  latest(): Promise<Uint8Array | undefined> {
    return this.store.files.get(this.runId, KEYS.checkpoint);
  }

  offer(checkpoint: Uint8Array): void {
    if (Date.now() - this.lastAtMs < LEAST_INTERVAL_MS) return;
    this.lastAtMs = Date.now();
    // A checkpoint that cannot be written costs only time, and only after a crash.
    this.writing = this.writing
      .then(() => this.store.files.put(this.runId, KEYS.checkpoint, checkpoint))
      .catch(() => {});
  }

  settled(): Promise<void> {
    return this.writing;
  }
}
