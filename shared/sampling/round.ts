import type { Choice } from '../study/sample';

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
