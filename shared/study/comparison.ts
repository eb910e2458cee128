import type { Configuration } from '../space/dimension';

/** `same` means within the tolerance. */
export type Verdict = 'worse' | 'better' | 'same' | 'inconclusive';

/** After ÷ before − 1, with its 90% interval. */
export interface Change {
  readonly change: number;
  readonly low: number;
  readonly high: number;
  /** "Before" was always zero, so these are differences in the metric's own unit. */
  readonly isAbsolute?: true;
}

/** What a study with `compare` found. */
export interface ComparisonFindings {
  readonly verdict: Verdict;
  readonly metrics: Readonly<Record<string, Change>>;
  /** The other dimensions' values where the change is worst, confirmed by fresh pairs. */
  readonly where?: Configuration;
}
