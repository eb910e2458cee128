import { type Condition, cutsOf, describeConditions } from '../../advice/conditions';
import { sum } from '../../numerics/statistics';
import { studentLimit } from '../../numerics/student';
import { type Dimension, describeConfiguration } from '../../space/dimension';
import type { Noise, Pair } from './pairs';

/** For each metric, the chance that the pairs' own noise makes a shift where there is none. */
const FALSE_ALARM_RATE = 0.01;
/** A shift must also be beyond this share of the drifts that the studies may have met. */
const DRIFTS_ALLOWED_FOR = 0.98;
const LEAST_GROUP = 3;
/** Timings have heavy tails, so one configuration alone must be this many of its deviations out. */
const DEVIATIONS_ALONE = 6;
const MOST_SHIFTS = 8;

/** Some pairs with their mean gap. */
export interface Group {
  readonly conditions: readonly Condition[];
  readonly pairs: readonly Pair[];
  readonly gap: number;
  /** The gap's standard error, without the drift. */
  readonly error: number;
}

/** A part of the space whose gaps are beyond noise and drift. */
export interface Shift extends Group {
  /** In words. */
  readonly where: string;
}

/** The clearest shift first, then the clearest among what is left. Gaps up to `leastGap` are ignored. */
export function findShifts(
  pairs: readonly Pair[],
  noise: Noise,
  dimensions: readonly Dimension[],
  leastGap: number,
): Shift[] {
  const shifts: Shift[] = [];
  let left = pairs;
  while (left.length > 0 && shifts.length < MOST_SHIFTS) {
    const group = clearestGroup(left, noise, dimensions, leastGap);
    if (!group) break;
    const rest = left.length === 1 ? describeConfiguration(left[0].configuration) : 'elsewhere';
    const where = describeConditions(group.conditions).join(' and ') || (left === pairs ? 'everywhere' : rest);
    shifts.push({ ...group, where });
    const explained = new Set(group.pairs);
    left = left.filter((pair) => !explained.has(pair));
  }
  const drift = driftMargin(noise);
  const alone = left
    .filter(
      ({ gap, deviation, isShared }) =>
        isShared && Math.abs(gap) > Math.max(leastGap, Math.hypot(DEVIATIONS_ALONE * deviation, drift)),
    )
    .filter((pair) => Math.abs(pair.gap) > marginOf(groupOf([], [pair]), noise, pairs.length))
    .sort((one, other) => Math.abs(other.gap) - Math.abs(one.gap))
    .map((pair) => ({ ...groupOf([], [pair]), where: describeConfiguration(pair.configuration) }));
  return [...shifts, ...alone];
}

/** The gap beyond which a group is a shift, when it was picked from so many. This is Bonferroni's correction. */
export function marginOf({ error }: Group, noise: Noise, tests: number): number {
  return Math.hypot(studentLimit(1 - FALSE_ALARM_RATE / tests, noise.freedom) * error, driftMargin(noise));
}

function driftMargin({ drift, freedom }: Noise): number {
  return studentLimit(DRIFTS_ALLOWED_FOR, freedom) * drift;
}

/** Among the whole, each side of each cut, and each further cut of the clearest side. */
function clearestGroup(
  pairs: readonly Pair[],
  noise: Noise,
  dimensions: readonly Dimension[],
  leastGap: number,
): Group | undefined {
  const clarityOf = ({ gap, error }: Group): number => (gap / error) ** 2 / 2;
  const clearest = (groups: readonly Group[]): Group | undefined =>
    groups.filter(({ gap }) => Math.abs(gap) > leastGap).sort((one, other) => clarityOf(other) - clarityOf(one))[0];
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
    .flatMap(({ group, tests }) => (group ? [{ group, tests, evidence: clarityOf(group) - Math.log(tests) }] : []))
    .filter(({ group, tests }) => Math.abs(group.gap) > marginOf(group, noise, tests))
    .sort((one, other) => other.evidence - one.evidence);
  return best?.group;
}

/** Each side of each cut that has enough pairs to be a group. */
export function partsOf({ conditions, pairs }: Group, dimensions: readonly Dimension[]): Group[] {
  const configurations = pairs.map(({ configuration }) => configuration);
  return dimensions
    .flatMap((dimension) => cutsOf(dimension, configurations).flat())
    .map((condition) => ({ condition, inside: pairs.filter(({ configuration }) => condition.holds(configuration)) }))
    .filter(({ inside }) => inside.length >= LEAST_GROUP)
    .map(({ condition, inside }) => groupOf([...conditions, condition], inside));
}

/** A weighted mean, whose error grows when the gaps scatter more than their deviations say (Birge's ratio). */
export function groupOf(conditions: readonly Condition[], pairs: readonly Pair[]): Group {
  const weight = sum(pairs.map(({ deviation }) => deviation ** -2));
  const gap = sum(pairs.map((pair) => pair.gap / pair.deviation ** 2)) / weight;
  const scatter = sum(pairs.map((pair) => ((pair.gap - gap) / pair.deviation) ** 2)) / Math.max(1, pairs.length - 1);
  return { conditions, pairs, gap, error: Math.sqrt(Math.max(1, scatter) / weight) };
}
