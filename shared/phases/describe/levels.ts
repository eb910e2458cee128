import { type Column, RESOURCES, type Resource } from '../../contracts/trace';
import { clamp } from '../../numerics/statistics';
import { unitOf } from '../readings/units';
import type { Profile } from './profile';

/** A resource, or a column that is not known to measure one, and how much of it each phase uses. */
export interface Subject {
  readonly name: string;
  readonly resource?: Resource;
  /** By profile, from 0 to 1, which is as much as any phase uses. All 0 if it says nothing about the phases. */
  readonly levels: readonly number[];
}

/** A resource's use must differ between phases by this part of the most. */
const LEAST_CONTRAST = 0.25;
/** And any column's by this many of its deviations within the quietest phase. */
const LEAST_SEPARATION = 1;
const LONGEST_NAME = 24;

/** The resources, in their usual order, and then the other columns. */
export function subjectsOf(columns: readonly Column[], profiles: readonly Profile[]): Subject[] {
  const resources = RESOURCES.flatMap((resource) => {
    const own = columns.filter((column) => column.resource === resource).map((column) => levelsOf(column, profiles));
    const levels = profiles.map((_, at) => Math.max(...own.map((ofColumn) => ofColumn[at])));
    return own.length > 0 ? [{ name: resource, resource, levels }] : [];
  });
  const others = columns.filter(({ resource }) => !resource);
  return [...resources, ...others.map((column) => ({ name: slugOf(column.name), levels: levelsOf(column, profiles) }))];
}

function levelsOf(column: Column, profiles: readonly Profile[]): number[] {
  const usages = profiles.map(({ usage }) => usage.find((entry) => entry.column === column.name));
  const known = usages.flatMap((usage) => usage ?? []).sort((left, right) => left.mean - right.mean);
  if (known.length === 0) return profiles.map(() => 0);
  const [least, most] = [known[0].mean, known[known.length - 1].mean];
  const { noticeable, busy } = unitOf(column);
  const contrast = column.resource ? LEAST_CONTRAST * most : 0;
  const differs = most - least > Math.max(noticeable, contrast, LEAST_SEPARATION * known[0].deviation);
  if (!differs && most < busy) return profiles.map(() => 0);
  // Rates count from nothing. Memory and unknown columns have a baseline that is not use.
  const base = column.resource && column.resource !== 'memory' && most > 0 ? 0 : least;
  return usages.map((usage) => {
    if (!usage) return 0;
    const level = clamp((usage.mean - base) / (most - base), 0, 1);
    return column.resource === 'cpu' && usage.mean >= busy ? Math.max(level, 0.5) : level;
  });
}

function slugOf(name: string): string {
  const words = name.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ['reading'];
  return [...words.join('_')].slice(0, LONGEST_NAME).join('');
}
