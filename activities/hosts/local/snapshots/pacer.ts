import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 10;

/** Blocking file calls are several times cheaper than their promises. This lets heartbeats through between them. */
export class Pacer {
  private sliceEndMs = performance.now() + SLICE_MS;

  get isDue(): boolean {
    return performance.now() > this.sliceEndMs;
  }

  async rest(): Promise<void> {
    await setImmediate();
    this.sliceEndMs = performance.now() + SLICE_MS;
  }
}
