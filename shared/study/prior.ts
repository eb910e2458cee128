import { InputError, isInputError } from '../errors';
import type { Configuration, Dimension } from '../space/dimension';
import { suggest } from '../text/suggest';
import type { Warning } from './warnings';

/** Each is a weight to learn from a few samples, and a model to carry in the model file. */
const MOST_PRIORS = 8;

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

export interface ReadPrior {
  readonly prior: Prior;
  readonly warnings: readonly Warning[];
}

export interface GatheredPriors {
  /** Absent when none is named, so that the result can be spread into a problem. */
  readonly priors?: readonly Prior[];
  readonly warnings: readonly Warning[];
}

/** Reads each name in turn. Throws an InputError with every refusal. */
export async function collectPriors(
  names: readonly string[],
  readOne: (name: string) => Promise<ReadPrior>,
): Promise<GatheredPriors> {
  if (names.length > MOST_PRIORS) throw new InputError(`prior: a study may have ${MOST_PRIORS}. Keep the closest.`);
  const read: ReadPrior[] = [];
  const problems: string[] = [];
  for (const name of new Set(names)) {
    try {
      read.push(await readOne(name));
    } catch (error) {
      if (!isInputError(error)) throw error;
      problems.push(...error.problems.map((each) => `prior: ${each}`));
    }
  }
  if (problems.length > 0) throw new InputError(problems);
  return {
    priors: read.length > 0 ? read.map(({ prior }) => prior) : undefined,
    warnings: read.flatMap(({ warnings }) => warnings),
  };
}

/** `ids` are those of the stored studies. Leave them out where no store is read. */
export function describeUnknownPrior(name: string, ids?: readonly string[]): string {
  const rest = ids
    ? `no study in the store. ${suggest(name, ids)}`
    : 'no store is read here. For a study, write it with "sonde export", and name that folder.';
  return `"${name}" is no model file, table or folder of results, and ${rest}`;
}
