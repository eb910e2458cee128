import type { Column } from '../../study/trace';

export interface Unit {
  /** A smaller difference is noise, however quiet the rest of the column is. */
  readonly noticeable: number;
  /** From here up, the resource is in real use, even if it is so all the time. */
  readonly busy: number;
}

/** By the ending of a column's name, as Sonde's own telemetry has them. */
const UNITS: Readonly<Record<string, Unit>> = {
  _cores: { noticeable: 0.1, busy: 0.5 },
  _mb_s: { noticeable: 1, busy: 50 },
  _mb: { noticeable: 16, busy: Number.POSITIVE_INFINITY },
};

export function unitOf({ name, resource }: Pick<Column, 'name' | 'resource'>): Unit {
  const known = Object.entries(UNITS).find(([ending]) => resource && name.endsWith(ending));
  // Nearly every other tool gives CPU use in percent.
  return known?.[1] ?? { noticeable: 0, busy: resource === 'cpu' ? 50 : Number.POSITIVE_INFINITY };
}
