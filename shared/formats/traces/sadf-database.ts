import { eachRow, isFilled } from '../csv/rows';
import type { TraceFile, TraceFormat } from './format';
import { damagedLines, decimalMarkOf, toolNumber } from './format';
import { SeriesSet } from './series';
import { devicePrefix, isDeviceHeading, restartWarnings, SYSSTAT_SUMS } from './sysstat';
import { readTimes } from './times';

const HEADER = /^"?# ?hostname[" ]*([;,\t])[" ]*interval[" ]*\1[" ]*timestamp/m;
const FIRST_READING = 3;
/** Under `-h`, ends a group of headings that is repeated for each device. */
const REPEATED = '[...]';
const DISK = /^(dev\d+-\d+|(sd|vd|xvd|hd|dasd)[a-z]+\d*|(nvme|mmcblk|dm-|md|loop|sr|z?ram|nbd|rbd|pmem)\d.*)$/;

/** Headings that belong together: one device's, or one that has no device. */
interface Group {
  readonly device?: string;
  readonly headings: string[];
  isRepeated: boolean;
}

/** What `sadf -d` prints, a section for each activity, and `sadf -dh`, all of them on one line. */
export const sadfDatabase: TraceFormat = {
  name: 'sadf -d',
  recognises: (head) => HEADER.test(head),
  read,
  sums: SYSSTAT_SUMS,
};

function read(text: string, fileName: string): TraceFile {
  const delimiter = HEADER.exec(text)?.[1] ?? ';';
  const mark = decimalMarkOf(text, delimiter);
  const eachRecord = (visit: (cells: string[], line: number) => unknown): void =>
    eachRow(text, delimiter, ({ cells, line }) => {
      const filled = cells.slice(0, cells.findLastIndex(isFilled) + 1).map((cell) => cell.trim());
      if (filled.length > FIRST_READING) visit(filled, line);
      return true;
    });
  const stamps = new Set<string>();
  eachRecord((cells) => cells[0].startsWith('#') || stamps.add(cells[2]));
  const times = readTimes([...stamps]);
  const secondsOf = new Map([...stamps].map((stamp, at) => [stamp, times.seconds[at]]));
  const series = new SeriesSet(fileName);
  const restarts = new Set<number>();
  const damaged: number[] = [];
  let groups: Group[] = [];
  eachRecord(([host, interval, stamp, ...cells], line) => {
    const seconds = secondsOf.get(stamp) ?? Number.NaN;
    if (host.startsWith('#')) groups = groupsOf(cells);
    else if (cells[0].startsWith('LINUX-RESTART')) restarts.add(seconds);
    else if (interval !== '-1' && !groups.some(isInterrupts)) {
      const readings = Number.isNaN(seconds) ? undefined : nameCells(groups, cells);
      if (!readings) damaged.push(line);
      for (const [name, cell] of readings ?? []) series.add(host, name, seconds, toolNumber(cell, mark));
    }
  });
  return series.toFile([...times.warnings, ...restartWarnings(restarts.size), ...damagedLines(damaged)]);
}

function groupsOf(headings: readonly string[]): Group[] {
  const groups: Group[] = [];
  for (const heading of headings) {
    const last = groups.at(-1);
    const name = heading.replace(REPEATED, '');
    if (isDeviceHeading(name)) groups.push({ device: name, headings: [], isRepeated: false });
    else if (last && !last.isRepeated) last.headings.push(name);
    else groups.push({ headings: [name], isRepeated: false });
    groups[groups.length - 1].isRepeated = heading.endsWith(REPEATED);
  }
  return groups;
}

/** Interrupts are skipped, since their one heading, `CPU*`, stands for any number of cells. */
function isInterrupts({ headings }: Group): boolean {
  return headings.length === 1 && headings[0] === 'CPU*';
}

/** Undefined when the cells do not fit the headings. */
function nameCells(groups: readonly Group[], cells: readonly string[]): [name: string, cell: string][] | undefined {
  const named: [string, string][] = [];
  let at = 0;
  for (const [index, group] of groups.entries()) {
    const seen = new Set<string>();
    do {
      seen.add(cells[at]);
      const prefix = group.device ? devicePrefix(group.device, cells[at++]) : '';
      for (const heading of group.headings) named.push([prefix + heading, cells[at++]]);
    } while (group.isRepeated && !seen.has(cells[at]) && continues(group, groups[index + 1], cells, at));
  }
  return at === cells.length ? named : undefined;
}

/** The line does not say how many devices there are, so each is told from what the next group would start with. */
function continues({ device }: Group, next: Group | undefined, cells: readonly string[], at: number): boolean {
  if (at >= cells.length) return false;
  if (!next) return true;
  if (device === 'CPU') return /^\d+$/.test(cells[at]) && /[.,]/.test(cells[at + 1] ?? '');
  return device === 'DEV' && next.device ? DISK.test(cells[at]) : Number.isNaN(toolNumber(cells[at]));
}
