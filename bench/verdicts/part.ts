import type { Recording } from './noise';

export interface PartInput {
  /** The folder of data, which holds `noise/`, `tables/` and `tuning/`. */
  readonly folder: string;
  readonly recordings: readonly Recording[];
  /** From `--seeds`. Without it, each part runs its own number of trials. */
  readonly seeds?: number;
}

/** One part of the benchmark. It prints its own Markdown tables. */
export type Part = (input: PartInput) => void | Promise<void>;

/** The seeds 1 to `count`. */
export function seedsUpTo(count: number): number[] {
  return Array.from({ length: count }, (_, index) => index + 1);
}
