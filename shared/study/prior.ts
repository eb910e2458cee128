import type { Configuration, Dimension } from '../space/dimension';

/** A related study, made ready for this one. Plain JSON, which the store and a model file hold as it is. */
export interface Prior {
  /** As the user named it: an id or a path. */
  readonly from: string;
  /** Those that varied in it. Its numbers are the ones that it measured. */
  readonly dimensions: readonly Dimension[];
  readonly configurations: readonly Configuration[];
  /** For each metric in common: its value at each configuration, and the Gaussian process that was fitted to those. */
  readonly fits: Readonly<Record<string, { readonly values: readonly number[]; readonly learned: unknown }>>;
}

/** How far a metric's model came to rely on one prior. */
export interface PriorFindings {
  readonly from: string;
  /** From 0 to 1: the share of the metric's variation among this study's samples that the model takes from the prior. */
  readonly trust: number;
  /** `trusted`: the samples bear it out. `contradicted`: they run against it. `unproven`: they show neither. */
  readonly verdict: 'trusted' | 'unproven' | 'contradicted';
}
