import type { Resource } from '../../study/trace';

const JUDGED_CHARACTERS = 200;

/** More of these means less use, or says nothing of it. */
const NOT_USE = / (\w*(idle|free|avail|available|memtotal)|idl|steal|limit|capacity|temp|temperature|errors?) /;

/** The first that matches decides, so "cpu iowait" is the disk's. */
const WORDS: readonly (readonly [Resource, RegExp])[] = [
  ['disk', / (iowait|disk\w*|dsk|blkio|iops|bread|bwrtn|[rw]kb) /],
  ['network', / (net|network\w*|(rx|tx)(kb|pck|bytes)?|recv|eth\d*|packets|bandwidth) /],
  ['memory', / ((kb)?mem(ory)?(used)?|memstats|ram|rss|heap) /],
  ['cpu', / (cpu\d*|processor|usr|busy) /],
  ['disk', / (io|fs) /],
];

/** What a column measures, by its name. Undefined unless a higher reading means more use of that resource. */
export function resourceOf(name: string): Resource | undefined {
  const words = name
    .slice(0, JUDGED_CHARACTERS)
    .replace(/[({].*=.*/s, '')
    .replace(/([a-z]{2})([A-Z][a-z])/g, '$1 $2')
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, ' ');
  if (NOT_USE.test(` ${words} `) || /mode="?idle/.test(name)) return undefined;
  return WORDS.find(([, pattern]) => pattern.test(` ${words} `))?.[0];
}
