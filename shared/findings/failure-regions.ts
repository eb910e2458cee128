import { type FailingPart, findFailingParts } from '../models/failure-search';
import type { SpaceDefinition } from '../space/space';
import type { FailureRegion } from '../study/findings';
import type { Sample } from '../study/sample';
import { counted, formatNumber } from '../text/quantities';

/** The chance that failures which have nothing to do with the settings are said to lie in a region. */
const FALSE_REGION_RATE = 0.05;

const VERBS: Readonly<Record<FailureRegion['status'], string>> = {
  failed: 'fails',
  infeasible: 'is infeasible',
  timeout: 'times out',
};

/** Where deployments do not end `ok`. Undefined when they all do, or when the samples do not show where. */
export function failureRegionsOf(space: SpaceDefinition, samples: readonly Sample[]): FailureRegion[] | undefined {
  const regions = findFailingParts(space, samples, FALSE_REGION_RATE).map(regionOf);
  return regions.length > 0 ? regions.sort((left, right) => right.failed - left.failed) : undefined;
}

function regionOf({ status, tests, deployed, failed, ran }: FailingPart): FailureRegion {
  const conditions = tests.map(({ name, operator, operand }) => `${name} ${operator} ${JSON.stringify(operand)}`);
  const words = tests.map(({ name, operator, operand }, at) =>
    typeof operand === 'boolean' && operator === '==' ? `${operand ? '' : 'not '}${name}` : conditions[at],
  );
  const others = failed === deployed && ran === 0 ? '' : `, and ${ran === 0 ? 'none' : formatNumber(ran)} ran`;
  const tally = `${formatNumber(failed)} of ${counted(deployed, 'configuration')} tried${others}`;
  return {
    status,
    conditions,
    deployed,
    failed,
    ran,
    text: `${VERBS[status]} where ${words.join(' and ')} (${tally})`,
  };
}
