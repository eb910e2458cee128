import type { Column, Resource } from '../../study/trace';
import { wordsOf } from '../cells/text';

/** Prometheus's names for what only ever grows. */
const COUNTER_NAME = /_(total|count|sum)($|[{(])/;
const RISES_PER_RESET = 10;

/** Monitoring tools write -1 for "not available". Where other readings are negative too, it is a reading like them. */
export function withoutPlaceholders(column: Column): Column {
  const { values } = column;
  if (!values.includes(-1) || values.some((value) => value < 0 && value !== -1)) return column;
  return { ...column, values: values.map((value) => (value === -1 ? Number.NaN : value)) };
}

export function hasReadings({ values }: Column): boolean {
  return values.some((value) => !Number.isNaN(value));
}

/** A column is a counter if it is named like one, and it rises and falls only on a rare restart. */
export function isCounter(name: string, values: Float64Array): boolean {
  if (!COUNTER_NAME.test(name)) return false;
  const known = values.filter((value) => !Number.isNaN(value));
  const changes = known.subarray(1).map((value, row) => value - known[row]);
  const rises = changes.filter((change) => change > 0).length;
  return rises > 0 && rises >= RISES_PER_RESET * changes.filter((change) => change < 0).length;
}

/** A counter's growth each second. Unknown at its first reading, and where it was reset. */
export function ratesOf(t: Float64Array, values: Float64Array): Float64Array {
  let last = -1;
  return values.map((value, row) => {
    if (Number.isNaN(value)) return value;
    const rate = last < 0 ? Number.NaN : (value - values[last]) / (t[row] - t[last]);
    last = row;
    return rate >= 0 && Number.isFinite(rate) ? rate : Number.NaN;
  });
}

/** More of these means less use, or says nothing of it. */
const NOT_USE = / (\w*(idle|free|avail|available|memtotal)|idl|steal|limit|capacity|temp|temperature|errors?) /;

/** The first that matches decides, so "cpu iowait" is the disk's. */
const WORDS: readonly (readonly [Resource, RegExp])[] = [
  ['disk', / (iowait|disk\w*|dsk|blkio|iops|bread|bwrtn|[rw]kb) /],
  ['network', / (net|network\w*|(rx|tx)(kb|pck|bytes)?|recv|eth\d*|packets|bandwidth) /],
  ['memory', / ((kb)?mem(ory)?(used)?|memstats|ram|rss|heap) /],
  ['cpu', / (cpu\d*|processor|usr|busy) |^ (pct )?(user|system|sys) (pct |percent )?$/],
  ['disk', / (io|fs) /],
];

/** What a column measures, by its name. Undefined unless a higher reading means more use of that resource. */
export function resourceOf(name: string): Resource | undefined {
  const words = wordsOf(name.slice(0, 200).replace(/[({].*=.*/s, ''));
  if (NOT_USE.test(words) || /mode="?idle/.test(name)) return undefined;
  return WORDS.find(([, pattern]) => pattern.test(words))?.[0];
}
