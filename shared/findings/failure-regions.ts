import { type FailingPart, findFailingParts, isInside } from '../models/failure-search';
import type { SpaceDefinition } from '../space/space';
import type { FailureRegion } from '../study/findings';
import { isConclusive, type Sample } from '../study/sample';
import { counted, formatNumber } from '../text/quantities';

/** The chance that failures which have nothing to do with the settings are said to lie in a region. */
const FALSE_REGION_RATE = 0.05;
/** A few failures can be fenced in by enough conditions, wherever they lie. */
const LEAST_FAILED = 3;
const LEAST_FAILED_FOR_EACH_CONDITION = 1.5;
/**
 * Where deployments fail only at times, some corner of that area will hold nothing but failures by luck, and the rest
 * will lie outside it. So a region is said to fail outright only if nearly no failure is left over, or it has many.
 */
const LEAST_EXPLAINED_SHARE = 0.95;
const MANY_FAILED = 15;

const VERBS: Readonly<Record<FailureRegion['status'], { readonly always: string; readonly often: string }>> = {
  failed: { always: 'fails', often: 'often fails' },
  infeasible: { always: 'is infeasible', often: 'is often infeasible' },
  timeout: { always: 'times out', often: 'often times out' },
};

export type PlacedPart = FailingPart & {
  readonly conditions: readonly string[];
  /** The conditions as a phrase: "static and not leak". */
  readonly words: string;
};

/** The parts that the samples bear out. `searches` is how many such searches share the chance of a false one. */
export function placeFailures(space: SpaceDefinition, samples: readonly Sample[], searches = 1): PlacedPart[] {
  return findFailingParts(space, samples, FALSE_REGION_RATE / searches)
    .filter(({ failed, tests }) => failed >= Math.max(LEAST_FAILED, LEAST_FAILED_FOR_EACH_CONDITION * tests.length))
    .map((part) => {
      const conditions = part.tests.map(
        ({ name, operator, operand }) => `${name} ${operator} ${JSON.stringify(operand)}`,
      );
      const words = part.tests.map(({ name, operator, operand }, at) => {
        if (typeof operand === 'boolean' && operator === '==') return `${operand ? '' : 'not '}${name}`;
        const isPinned = part.tests.some(
          (other, index) => index !== at && other.name === name && other.operand === operand,
        );
        return isPinned ? `${name} == ${operand}` : conditions[at];
      });
      return { ...part, conditions, words: [...new Set(words)].join(' and ') };
    });
}

/** Where deployments do not end `ok`. Undefined when they all do, or when the samples do not show where. */
export function failureRegionsOf(
  space: SpaceDefinition,
  samples: readonly Sample[],
  parts = placeFailures(space, samples),
): FailureRegion[] | undefined {
  const regions = parts.map((part) => {
    const alike = samples.filter((sample) => sample.status === part.status && isConclusive(sample));
    const explained = alike.filter(({ configuration }) => parts.some((each) => isInside(each, configuration)));
    const isOutright = part.failed >= MANY_FAILED || explained.length >= LEAST_EXPLAINED_SHARE * alike.length;
    return regionOf(part, isOutright && part.ran === 0 ? 'always' : 'often');
  });
  return regions.length > 0 ? regions.sort((left, right) => right.failed - left.failed) : undefined;
}

function regionOf(
  { status, conditions, words, deployed, failed, ran }: PlacedPart,
  frequency: FailureRegion['frequency'],
): FailureRegion {
  const others = failed === deployed && ran === 0 ? '' : `, and ${ran === 0 ? 'none' : formatNumber(ran)} ran`;
  const tally = `${formatNumber(failed)} of ${counted(deployed, 'configuration')} tried${others}`;
  return {
    status,
    frequency,
    conditions,
    deployed,
    failed,
    ran,
    text: `${VERBS[status][frequency]} where ${words} (${tally})`,
  };
}
