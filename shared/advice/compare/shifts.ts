import { normalCdf, sum } from '../../numerics/statistics';
import { type Dimension, describeConfiguration } from '../../space/dimension';
import { type Condition, cutsOf, describeConditions } from '../conditions';
import type { Pair } from './pairs';

/** For each metric, the chance of reporting any shift when there is none. */
const FALSE_ALARM_RATE = 0.01;
const LEAST_GROUP = 3;
/** The pairs' own deviations are worth this many degrees of freedom beside a group's scatter. */
const PRIOR_FREEDOM = 6;
/** Timings have heavy tails, so one configuration alone must be far out. */
const DEVIATIONS_ALONE = 6;
const MOST_SHIFTS = 8;

/** A part of the space whose gaps are beyond noise. */
export interface Shift {
  /** In words. */
  readonly where: string;
  readonly pairs: readonly Pair[];
  readonly gap: number;
}

interface Group {
  readonly conditions: readonly Condition[];
  readonly pairs: readonly Pair[];
  readonly gap: number;
  readonly z: number;
}

/** The clearest shift first, then the clearest among what is left. Gaps up to `leastGap` are ignored. */
export function findShifts(pairs: readonly Pair[], dimensions: readonly Dimension[], leastGap: number): Shift[] {
  const shifts: Shift[] = [];
  let left = pairs;
  while (left.length > 0 && shifts.length < MOST_SHIFTS) {
    const group = clearestGroup(left, dimensions, leastGap);
    if (!group) break;
    const where = describeConditions(group.conditions).join(' and ') || (left === pairs ? 'everywhere' : 'elsewhere');
    shifts.push({ where, pairs: group.pairs, gap: group.gap });
    const explained = new Set(group.pairs);
    left = left.filter((pair) => !explained.has(pair));
  }
  const alone = left
    .filter(
      ({ gap, deviationAlone }) =>
        deviationAlone && Math.abs(gap) > Math.max(leastGap, DEVIATIONS_ALONE * deviationAlone),
    )
    .sort((one, other) => Math.abs(other.gap) - Math.abs(one.gap))
    .map((pair) => ({ where: describeConfiguration(pair.configuration), pairs: [pair], gap: pair.gap }));
  return [...shifts, ...alone];
}

/** Among the whole, each side of each cut, and each further cut of the clearest side; with Bonferroni's correction. */
function clearestGroup(pairs: readonly Pair[], dimensions: readonly Dimension[], leastGap: number): Group | undefined {
  const clearest = (groups: readonly Group[]): Group | undefined =>
    groups.filter(({ gap }) => Math.abs(gap) > leastGap).sort((one, other) => other.z - one.z)[0];
  const whole = groupOf([], pairs);
  const sides = partsOf(whole, dimensions);
  const side = clearest(sides);
  const corners = side ? partsOf(side, dimensions) : [];
  const tiers = [
    { group: clearest([whole]), tests: 1 },
    { group: side, tests: sides.length },
    { group: clearest(corners), tests: sides.length * corners.length },
  ];
  // A narrower group was picked from more tests, so it must be that much clearer to displace a wider one.
  const [best] = tiers
    .flatMap(({ group, tests }) => (group ? [{ group, tests, evidence: group.z ** 2 / 2 - Math.log(tests) }] : []))
    .filter(({ group, tests }) => 2 * normalCdf(-group.z) * tests * tiers.length < FALSE_ALARM_RATE)
    .sort((one, other) => other.evidence - one.evidence);
  return best?.group;
}

function partsOf({ conditions, pairs }: Group, dimensions: readonly Dimension[]): Group[] {
  const configurations = pairs.map(({ configuration }) => configuration);
  return dimensions
    .flatMap((dimension) => cutsOf(dimension, configurations).flat())
    .map((condition) => ({ condition, inside: pairs.filter(({ configuration }) => condition.holds(configuration)) }))
    .filter(({ inside }) => inside.length >= LEAST_GROUP)
    .map(({ condition, inside }) => groupOf([...conditions, condition], inside));
}

/** A weighted mean, whose error grows when the gaps scatter more than their deviations say (Birge's ratio). */
function groupOf(conditions: readonly Condition[], pairs: readonly Pair[]): Group {
  const weight = sum(pairs.map(({ deviation }) => deviation ** -2));
  const gap = sum(pairs.map((pair) => pair.gap / pair.deviation ** 2)) / weight;
  const scatter = sum(pairs.map((pair) => ((pair.gap - gap) / pair.deviation) ** 2)) / Math.max(1, pairs.length - 1);
  const tSquared = (gap ** 2 * weight) / Math.max(1, scatter);
  const freedom = pairs.length - 1 + PRIOR_FREEDOM;
  // Wallace's (1959) normal score of Student's t.
  const z = Math.sqrt(freedom * Math.log1p(tSquared / freedom)) * ((8 * freedom + 1) / (8 * freedom + 3));
  return { conditions, pairs, gap, z };
}
