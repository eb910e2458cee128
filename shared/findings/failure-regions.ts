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

/** Where deployments do not end `ok`. Undefined when they all do, or when the samples do not show where. */
export function failureRegionsOf(space: SpaceDefinition, samples: readonly Sample[]): FailureRegion[] | undefined {
  const parts = findFailingParts(space, samples, FALSE_REGION_RATE).filter(
    ({ failed, tests }) => failed >= Math.max(LEAST_FAILED, LEAST_FAILED_FOR_EACH_CONDITION * tests.length),
  );
  const regions = parts.map((part) => {
    const alike = samples.filter((sample) => sample.status === part.status && isConclusive(sample));
    const explained = alike.filter(({ configuration }) => parts.some((each) => isInside(each, configuration)));
    const isOutright = part.failed >= MANY_FAILED || explained.length >= LEAST_EXPLAINED_SHARE * alike.length;
    return regionOf(part, isOutright && part.ran === 0 ? 'always' : 'often');
  });
  return regions.length > 0 ? regions.sort((left, right) => right.failed - left.failed) : undefined;
}

function regionOf(
  { status, tests, deployed, failed, ran }: FailingPart,
  frequency: FailureRegion['frequency'],
): FailureRegion {
  const conditions = tests.map(({ name, operator, operand }) => `${name} ${operator} ${JSON.stringify(operand)}`);
  const words = tests.map(({ name, operator, operand }, at) =>
    typeof operand === 'boolean' && operator === '==' ? `${operand ? '' : 'not '}${name}` : conditions[at],
  );
  const others = failed === deployed && ran === 0 ? '' : `, and ${ran === 0 ? 'none' : formatNumber(ran)} ran`;
  const tally = `${formatNumber(failed)} of ${counted(deployed, 'configuration')} tried${others}`;
  return {
    status,
    frequency,
    conditions,
    deployed,
    failed,
    ran,
    text: `${VERBS[status][frequency]} where ${words.join(' and ')} (${tally})`,
  };
}
