import type { Configuration, Value } from '../space/dimension';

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

/** One metric, before and after. */
export interface ComparedMetric extends Change {
  readonly verdict: Verdict;
  /** A typical value before, and that value after the change. */
  readonly before: number;
  readonly after: number;
  /** The size of the smallest change for the worse that would have been caught four times in five. */
  readonly detectable: number;
}

/** Of so many pairs, in how many each variant failed, timed out or was infeasible. */
export interface FailureCounts {
  readonly before: number;
  readonly after: number;
  readonly pairs: number;
}

/** What a set of pairs shows. */
export interface PairFindings {
  /** Empty with fewer than two pairs. */
  readonly metrics: Readonly<Record<string, ComparedMetric>>;
  /** How many pairs ended `ok` on both sides. */
  readonly pairs: number;
  /** Absent when nothing failed. */
  readonly failures?: FailureCounts;
  /** "After" fails more often than chance explains, which makes it worse whatever the metrics say. */
  readonly isBroken?: true;
}

/**
 * Why a comparison is inconclusive. `few-configurations`: too little of the space was tried to speak for it.
 * `unconfirmed`: one configuration disagrees with the rest, and fresh pairs have not settled it.
 */
export type Doubt = 'few-pairs' | 'noise' | 'failures' | 'few-configurations' | 'unconfirmed';

/** What a study with `compare` found. Its figures are those at `where`, or else those of all that was tried. */
export interface ComparisonFindings extends PairFindings {
  readonly verdict: Verdict;
  readonly dimension: string;
  readonly before: Value;
  readonly after: Value;
  readonly tolerance: number;
  /**
   * The other dimensions' values where the change is worst, confirmed by fresh pairs. With the verdict `better`, where
   * it is better although the average is the same.
   */
  readonly where?: Configuration;
  /** Present when there are other dimensions: the average over the `configurations` that were measured, of those `tried`. */
  readonly overall?: PairFindings & { readonly configurations: number; readonly tried: number };
  /** Present when the verdict is `inconclusive`. */
  readonly doubt?: Doubt;
  /** With the doubt `unconfirmed`: the configuration that disagrees. */
  readonly suspect?: Configuration;
}
