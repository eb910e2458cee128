import { type StudyFile, studyFileSchema } from '../schema';
import type { Fault } from './fault';

export interface Salvaged {
  readonly file: StudyFile;
  /** Top-level keys that were left out whole. */
  readonly lostKeys: ReadonlySet<unknown>;
  /** Dimensions that were left out. */
  readonly lostDimensions: readonly string[];
}

/** The study less the parts that the schema refused, so that the rest can be checked in the same pass. */
export function salvage(written: Readonly<Record<string, unknown>>, faults: readonly Fault[]): Salvaged {
  const isOfDimension = ({ path }: Fault): boolean => path[0] === 'space' && path.length > 1;
  const lostDimensions = faults.filter(isOfDimension).map(({ path }) => String(path[1]));
  const lostKeys = new Set<unknown>(faults.filter((fault) => !isOfDimension(fault)).map(({ path }) => path[0]));
  const without = (record: unknown, lost: ReadonlySet<unknown>): Record<string, unknown> =>
    Object.fromEntries(Object.entries(record ?? {}).filter(([key]) => !lost.has(key)));
  const kept = without(written, lostKeys);
  for (const required of ['space', 'budget']) if (kept[required] === undefined) lostKeys.add(required);
  const file = studyFileSchema.parse({ budget: 1, ...kept, space: without(kept.space, new Set(lostDimensions)) });
  return { file, lostKeys, lostDimensions };
}
