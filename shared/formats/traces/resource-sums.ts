import { extent, sum } from '../../numerics/statistics';
import { type Column, RESOURCES, type Resource } from '../../study/trace';
import { listed } from '../../text/wording';
import { namesOf } from '../cells/names';

/** How some of a tool's columns add up to one resource: CPU in percent, memory in KiB, disk and network in KiB/s. */
export interface ResourceSum {
  readonly resource: Resource;
  /** For disks, its group `device` is the disk's name. */
  readonly add?: RegExp;
  readonly subtract?: RegExp;
  /** From the tool's unit to ours. */
  readonly scale?: number;
}

/** A total's formula is such as "cpu = %user + %system". */
export type Total = Column & { readonly formula?: string };

/** A column for each resource, by the first of its sums that finds its columns. */
export function resourceTotals(columns: readonly Column[], sums: readonly ResourceSum[]): Total[] {
  const matching = (pattern?: RegExp): Column[] => columns.filter(({ name }) => pattern?.test(name));
  return RESOURCES.flatMap((resource) => {
    const chosen = sums.find((each) => each.resource === resource && matching(each.add ?? each.subtract).length > 0);
    return chosen ? [totalOf(chosen, countedOnce(matching(chosen.add), chosen.add), matching(chosen.subtract))] : [];
  });
}

/** Device mapper, RAID and loop devices, by name or by major number, and logical volumes such as vg-root. */
const STACKED = /^(dm-|md|loop|mpath|dev(7|9|253)-)|^\w+-[a-z]/;

/** A partition, and a device that is built on others, repeat what a whole disk already counts. */
function countedOnce(terms: readonly Column[], pattern?: RegExp): readonly Column[] {
  const devices = terms.map(({ name }) => pattern?.exec(name)?.groups?.device ?? '');
  const known = new Set(devices);
  const diskOf = (device: string): string =>
    device.replace(/(?<=\d)p\d+$|(?<=^[a-z]+)\d+$/, '').replace(/(?<=^dev8-)\d+/, (minor) => `${Number(minor) & ~15}`);
  const isRepeat = (device: string): boolean =>
    STACKED.test(device) || (diskOf(device) !== device && known.has(diskOf(device)));
  const once = terms.filter((_, at) => !isRepeat(devices[at]));
  return once.length > 0 ? once : terms;
}

function totalOf({ resource, scale = 1 }: ResourceSum, added: readonly Column[], subtracted: readonly Column[]): Total {
  const rowCount = (added[0] ?? subtracted[0]).values.length;
  const less = subtracted.length > 0 ? sumOf(subtracted, resource) : new Float64Array(rowCount);
  // A tool that gives only what is free leaves the total unknown, so use is counted from its lowest.
  const [, mostFree] = extent(less);
  const base = added.length > 0 ? sumOf(added, resource) : new Float64Array(rowCount).fill(mostFree);
  const names = (terms: readonly Column[]): string => listed(namesOf(terms), ' + ');
  const formula = `${resource} = ${names(added) || 'the most ever free'}${subtracted.length > 0 ? ` − (${names(subtracted)})` : ''}`;
  return { name: resource, resource, formula, values: base.map((value, row) => (value - less[row]) * scale) };
}

/** Disks and interfaces come and go, so their sum is missing only where all its terms are. */
function sumOf(columns: readonly Column[], resource: Resource): Float64Array {
  const fewestTerms = resource === 'disk' || resource === 'network' ? 1 : columns.length;
  return columns[0].values.map((_, row) => {
    const terms = columns.map(({ values }) => values[row]).filter((value) => !Number.isNaN(value));
    return terms.length >= fewestTerms ? sum(terms) : Number.NaN;
  });
}
