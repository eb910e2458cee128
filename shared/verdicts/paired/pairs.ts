import {
  type Configuration,
  configurationKey,
  type Dimension,
  type Value,
  valueAt,
  valueIn,
} from '../../space/dimension';
import type { FailureCounts } from '../../study/comparison';
import { isConclusive, type Sample } from '../../study/sample';
import type { CompareSettings, Problem } from '../../study/study';

export type ComparedProblem = Problem & { readonly compare: CompareSettings };

/** Both variants, deployed one right after the other. A place is a configuration of the other dimensions. */
export interface Pair {
  readonly place: Configuration;
  readonly before: Sample;
  readonly after: Sample;
}

export function isCompared(problem: Problem): problem is ComparedProblem {
  return problem.compare !== undefined;
}

/** Before and after. */
export function variantsOf({ space, compare }: Pick<ComparedProblem, 'space' | 'compare'>): [Value, Value] {
  const dimension = space.dimensions.find(({ name }) => name === compare.dimension) as Dimension;
  return [valueAt(dimension, 0), valueAt(dimension, 1)];
}

export function placeOf(configuration: Configuration, { dimension }: CompareSettings): Configuration {
  return Object.fromEntries(Object.entries(configuration).filter(([name]) => name !== dimension));
}

/**
 * The study's pairs, in order. Reused samples met other conditions, so they are never part of one. Nor is a half
 * that the budget cut off from the other, or a pair in which the infrastructure failed.
 */
export function pairsOf(problem: Pick<ComparedProblem, 'space' | 'compare'>, samples: readonly Sample[]): Pair[] {
  const [firstVariant] = variantsOf(problem);
  const isBefore = ({ configuration }: Sample): boolean =>
    valueIn(configuration, problem.compare.dimension) === firstVariant;
  const pairs: Pair[] = [];
  let waiting: { readonly sample: Sample; readonly key: string } | undefined;
  for (const sample of samples.filter(({ purpose }) => purpose === 'pair')) {
    const place = placeOf(sample.configuration, problem.compare);
    const key = configurationKey(place);
    if (waiting?.key === key && isBefore(waiting.sample) !== isBefore(sample)) {
      const [before, after] = isBefore(sample) ? [sample, waiting.sample] : [waiting.sample, sample];
      if (isConclusive(before) && isConclusive(after)) pairs.push({ place, before, after });
      waiting = undefined;
    } else waiting = { sample, key };
  }
  return pairs;
}

export function isMeasured({ before, after }: Pair): boolean {
  return before.status === 'ok' && after.status === 'ok';
}

export function failuresOf(pairs: readonly Pair[]): FailureCounts {
  const count = (side: 'before' | 'after'): number => pairs.filter((pair) => pair[side].status !== 'ok').length;
  return { before: count('before'), after: count('after'), pairs: pairs.length };
}
