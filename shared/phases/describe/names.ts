import type { Resource } from '../../contracts/trace';
import { mean, sum } from '../../numerics/statistics';
import type { Subject } from './levels';

export interface Named {
  /** Its place among the levels of each subject. */
  readonly index: number;
  readonly name: string;
  readonly resource?: Resource;
}

const HEAVY = 0.5;
const LIGHT = 0.15;
const TELLING_GAP = 0.15;

/** Unique names, in an order that depends on the profiles alone: by leading subject, the heaviest first, idle last. */
export function namePhases(subjects: readonly Subject[], count: number): Named[] {
  const resources = subjects.filter(({ resource }) => resource);
  const leads = resources.some(({ levels }) => sum(levels) > 0) ? resources : subjects;
  const drafts = Array.from({ length: count }, (_, index) => draftOf(leads, index, count)).sort(
    (left, right) => left.rank - right.rank || right.weight - left.weight,
  );
  const qualified = drafts.map((draft) => {
    const namesakes = drafts.filter(({ name }) => name === draft.name).map(({ index }) => index);
    return draft.name + qualifierOf(draft.index, namesakes, subjects);
  });
  return drafts.map(({ index, resource }, at) => {
    const earlier = qualified.slice(0, at).filter((name) => name === qualified[at]).length;
    return {
      index,
      name: earlier === 0 ? qualified[at] : `${qualified[at]}-${earlier + 1}`,
      ...(resource && { resource }),
    };
  });
}

function draftOf(leads: readonly Subject[], index: number, count: number): Named & { rank: number; weight: number } {
  const weight = sum(leads.map(({ levels }) => levels[index]));
  const heavy = standingOut(leads, index, HEAVY);
  // Memory stays taken after the work that took it, so it names a phase only when nothing else does.
  const active = heavy.filter(({ resource }) => resource !== 'memory');
  const chosen = (active.length > 0 ? active : heavy).slice(0, 2);
  if (chosen.length > 0) {
    const { resource } = chosen[0];
    const inOrder = leads.filter((subject) => chosen.includes(subject));
    const words = inOrder.map(({ name }) => name).join('-');
    const rank = leads.indexOf(inOrder[0]) + (inOrder[1] ? leads.indexOf(inOrder[1]) / leads.length : 0);
    return { index, name: resource ? `${words}-heavy` : `high-${words}`, resource, rank, weight };
  }
  const light = standingOut(leads, index, LIGHT).find(({ resource }) => resource && resource !== 'memory');
  if (light)
    return {
      index,
      name: `${light.name}-light`,
      resource: light.resource,
      rank: leads.length + leads.indexOf(light),
      weight,
    };
  const restful = leads.every(({ resource }) => resource) && leads.length > 0 ? 'idle' : 'baseline';
  return { index, name: count === 1 ? 'steady' : restful, rank: 2 * leads.length, weight };
}

/** The subjects at this level or above. First comes the one that is highest, and least so in the other phases. */
function standingOut(subjects: readonly Subject[], index: number, least: number): Subject[] {
  const prominence = ({ levels }: Subject): number => levels[index] - mean(levels) / 2;
  return subjects
    .filter(({ levels }) => levels[index] >= least)
    .sort((left, right) => prominence(right) - prominence(left));
}

/** Tells namesakes apart by the subject that divides them most clearly. */
function qualifierOf(index: number, namesakes: readonly number[], subjects: readonly Subject[]): string {
  let widest = { gap: TELLING_GAP, qualifier: '' };
  for (const { name, levels } of subjects) {
    const sorted = namesakes.map((namesake) => levels[namesake]).sort((left, right) => left - right);
    for (let at = 1; at < sorted.length; at++) {
      const gap = sorted[at] - sorted[at - 1];
      if (gap > widest.gap) widest = { gap, qualifier: `-${levels[index] >= sorted[at] ? 'more' : 'less'}-${name}` };
    }
  }
  return widest.qualifier;
}
