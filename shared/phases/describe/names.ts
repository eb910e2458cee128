import { mean, sum } from '../../numerics/statistics';
import type { Resource } from '../../study/trace';
import { HEAVY_LEVEL, type Subject } from './levels';

export interface PhaseName {
  /** Its place among the levels of each subject. */
  readonly index: number;
  readonly name: string;
  readonly resource?: Resource;
}

/** A phase named by its own profile, without regard to others of the same name. */
interface Draft extends PhaseName {
  /** Phases are listed in the order of their ranks. */
  readonly rank: number;
  /** Among phases of one rank, the heavier comes first. */
  readonly weight: number;
  /** The subject that the phase is named after. */
  readonly lead?: Subject;
}

/** One way to tell namesakes apart. */
interface Contrast {
  readonly values: readonly number[];
  /** One for each namesake, from the lowest value to the highest. */
  readonly words: readonly string[];
}

const LIGHT_LEVEL = 0.15;
const TELLING_GAP = 0.15;
const LONGEST_QUALIFIED_NAME = 24;
const ORDERS = [
  ['early', 'late'],
  ['early', 'middle', 'late'],
];

/**
 * Unique names, in an order that depends on the profiles alone: by leading subject, the earliest or heaviest first, idle last.
 * Namesakes get a word or a number, never both. `places` says where in a run each phase lies, from 0 to 1.
 */
export function namePhases(subjects: readonly Subject[], count: number, places?: readonly number[]): PhaseName[] {
  const turn = ({ index, weight }: Draft): number => places?.[index] ?? -weight;
  const drafts = draftsOf(subjects, count).sort((left, right) => left.rank - right.rank || turn(left) - turn(right));
  const inTime = places ? ORDERS.map((words) => ({ values: places, words })) : [];
  return drafts.map(({ index, name, resource }) => {
    const group = drafts.filter((draft) => draft.name === name);
    const namesakes = group.map((draft) => draft.index);
    const at = namesakes.indexOf(index);
    const qualifiers =
      qualifiersOf(name, namesakes, inTime) ?? qualifiersOf(name, namesakes, contrastsOf(subjects, group[0].lead));
    const suffix = qualifiers?.[at] ?? (at > 0 && at + 1);
    return { index, name: suffix ? `${name}-${suffix}` : name, ...(resource && { resource }) };
  });
}

/** Columns that measure no known resource lead only when no resource says anything. */
export function draftsOf(subjects: readonly Subject[], count: number): Draft[] {
  const resources = subjects.filter(({ resource }) => resource);
  const hasResources = resources.some(({ levels }) => sum(levels) > 0);
  const leads = hasResources ? resources : subjects;
  const restful = { name: count === 1 ? 'steady' : hasResources ? 'idle' : 'baseline', rank: 2 * leads.length };
  return Array.from({ length: count }, (_, index) => ({
    index,
    weight: sum(leads.map(({ levels }) => levels[index])),
    ...(heavyName(leads, index) ?? lightName(leads, index) ?? restful),
  }));
}

function heavyName(leads: readonly Subject[], index: number): Omit<Draft, 'index' | 'weight'> | undefined {
  const heavy = standingOut(leads, index, HEAVY_LEVEL);
  // Memory stays taken after the work that took it, so it names a phase only when nothing else does.
  const active = heavy.filter(({ resource }) => resource !== 'memory');
  const chosen = (active.length > 0 ? active : heavy).slice(0, 2);
  if (chosen.length === 0) return undefined;
  const [lead] = chosen;
  const places = chosen.map((subject) => leads.indexOf(subject)).sort((left, right) => left - right);
  const words = places.map((place) => leads[place].name).join('-');
  const rank = places[0] + (places[1] ?? 0) / leads.length;
  return { name: lead.resource ? `${words}-heavy` : `high-${words}`, resource: lead.resource, rank, lead };
}

function lightName(leads: readonly Subject[], index: number): Omit<Draft, 'index' | 'weight'> | undefined {
  const lead = standingOut(leads, index, LIGHT_LEVEL).find(({ resource }) => resource && resource !== 'memory');
  return (
    lead && { name: `${lead.name}-light`, resource: lead.resource, rank: leads.length + leads.indexOf(lead), lead }
  );
}

/** The subjects at this level or above. First comes the one that is highest, and least so in the other phases. */
function standingOut(subjects: readonly Subject[], index: number, least: number): Subject[] {
  const prominence = ({ levels }: Subject): number => levels[index] - mean(levels) / 2;
  return subjects
    .filter(({ levels }) => levels[index] >= least)
    .sort((left, right) => prominence(right) - prominence(left));
}

function contrastsOf(subjects: readonly Subject[], lead: Subject | undefined): Contrast[] {
  const levels = subjects.map(({ name, levels: values }) => ({ values, words: [`less-${name}`, `more-${name}`] }));
  return lead ? [...levels, { values: lead.swings, words: ['steady', 'bursty'] }] : levels;
}

/** A word for each namesake, from the contrast that parts them all most clearly. Undefined if none does so briefly. */
function qualifiersOf(
  name: string,
  namesakes: readonly number[],
  contrasts: readonly Contrast[],
): string[] | undefined {
  const [widest] = contrasts
    .filter(({ words }) => words.length === namesakes.length)
    .filter(({ words }) => words.every((word) => `${name}-${word}`.length <= LONGEST_QUALIFIED_NAME))
    .map(({ values, words }) => {
      const sorted = namesakes.map((namesake) => values[namesake]).sort((left, right) => left - right);
      const gap = Math.min(...sorted.slice(1).map((value, at) => value - sorted[at]));
      return { gap, qualifiers: namesakes.map((namesake) => words[sorted.indexOf(values[namesake])]) };
    })
    .sort((left, right) => right.gap - left.gap);
  return widest?.gap > TELLING_GAP ? widest.qualifiers : undefined;
}
