import type { PhaseProgress, PhaseSettings } from '../../study/phases';

export interface LearningHooks {
  /** The last checkpoint of an interrupted run. One that is damaged, or of other traces or settings, is ignored. */
  readonly resumeFrom?: Uint8Array;
  onCheckpoint?(checkpoint: Uint8Array): void;
  onProgress?(progress: PhaseProgress): void;
}

/** What every method is given besides the series: the user's settings, and where to keep checkpoints. */
export interface LearningJob extends PhaseSettings {
  readonly seed: number;
  readonly checkpoints: Checkpointer;
}

/** A long computation in steps. Its state is plain JSON, and a step depends on nothing but that and its number. */
export interface ResumableLoop<State> {
  /** The loop's key in a checkpoint. Stored checkpoints hold it, so it must not change. */
  readonly name: string;
  readonly stage: PhaseProgress['stage'];
  readonly steps: number;
  /** When a stage has several loops, this gives the steps before this loop and the steps of them all. */
  readonly progress?: { readonly before: number; readonly total: number };
  start(): State;
  step(state: State, index: number): State;
  isFinished?(state: State): boolean;
}

type Entries = Record<string, { readonly done: number; readonly state: unknown } | undefined>;

const DIGEST_BYTES = 4;

/** The 32-bit FNV-1a hash of the bytes, continuing from an earlier digest. */
export function digestOf(bytes: Uint8Array, earlier = 0x811c9dc5): number {
  let digest = earlier;
  for (let index = 0; index < bytes.length; index++) digest = Math.imul(digest ^ bytes[index], 0x01000193);
  return digest >>> 0;
}

/** Runs loops and checkpoints every step, so that a resumed run ends with the very same model. */
export class Checkpointer {
  private readonly entries: Entries;

  /** `inputDigest` stands for everything that the loops' results depend on. */
  constructor(
    private readonly hooks: LearningHooks = {},
    private readonly inputDigest = 0,
  ) {
    this.entries = this.decode(hooks.resumeFrom);
  }

  run<State>(loop: ResumableLoop<State>): State {
    const { before, total } = loop.progress ?? { before: 0, total: loop.steps };
    const saved = this.entries[loop.name];
    let state = saved ? (saved.state as State) : loop.start();
    for (let done = (saved?.done ?? 0) + 1; done <= loop.steps && !loop.isFinished?.(state); done++) {
      state = loop.step(state, done - 1);
      this.entries[loop.name] = { done, state };
      this.hooks.onCheckpoint?.(this.encode());
      this.hooks.onProgress?.({ stage: loop.stage, done: before + done, total });
    }
    return state;
  }

  private encode(): Uint8Array {
    const body = new TextEncoder().encode(JSON.stringify(this.entries));
    const checkpoint = new Uint8Array(DIGEST_BYTES + body.length);
    new DataView(checkpoint.buffer).setUint32(0, digestOf(body, this.inputDigest));
    checkpoint.set(body, DIGEST_BYTES);
    return checkpoint;
  }

  private decode(checkpoint: Uint8Array | undefined): Entries {
    if (!checkpoint || checkpoint.length <= DIGEST_BYTES) return {};
    const body = checkpoint.subarray(DIGEST_BYTES);
    const digest = new DataView(checkpoint.buffer, checkpoint.byteOffset).getUint32(0);
    return digest === digestOf(body, this.inputDigest) ? JSON.parse(new TextDecoder().decode(body)) : {};
  }
}
