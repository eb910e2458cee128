import type { Point } from '../space/box';
import type { Choice } from '../study/sample';
import type { Problem } from '../study/study';
import type { SamplingRound } from './sampling-round';

export interface Proposal {
  /** Different valid points that have not been taken. Fewer than were asked for are topped up at random. */
  readonly points: readonly Point[];
  readonly state?: SamplerState;
  /** Each metric's typical error, from a sampler that learns it along the way. */
  readonly errors?: Readonly<Record<string, number>>;
}

/** One way of choosing what to deploy next. The same samples and state give the same proposal. */
export interface Sampler {
  /** How many deployments it would like in the next round, when the study does not say. */
  batchSize(problem: Problem, sampleCount: number): number;
  propose(round: SamplingRound, count: number, state: SamplerState | undefined): Proposal;
}

/** The first round's size, and the least size of any other. */
const FIRST_BATCH = 6;
const MIN_BATCH = 3;

/** Rounds grow with the study, so that their number, and the time spent choosing, grows only with its logarithm. */
export function growingBatch(sampleCount: number, growth: number): number {
  return Math.max(FIRST_BATCH - sampleCount, MIN_BATCH, Math.round(growth * sampleCount));
}

/** JSON that a sampler hands to its next round, such as a tree. */
export type SamplerState = unknown;

/** Why there is nothing more to explore. `space` is proved, and `search` is not. */
export type Exhaustion = 'space' | 'search' | 'target-error';

export interface Exploration {
  /** Empty only when `exhausted` says why. */
  readonly choices: readonly Choice[];
  readonly exhausted?: Exhaustion;
  readonly state: SamplerState;
  /** Each metric's typical error, as a fraction, from the samples before this round. Absent while there are too few. */
  readonly errors?: Readonly<Record<string, number>>;
}
