import { z } from 'zod';
import type { Warning } from '../../study/warnings';
import { looksLikeJson, parseJsonAs } from '../../text/json';
import { counted } from '../../text/quantities';
import { eachLine, eachRow, isFilled } from '../csv/rows';
import { damagedLines, decimalMarkOf, type TraceFile, type TraceFormat, toolNumber } from './format';
import type { ResourceSum } from './resource-sums';
import { SeriesSet } from './series';
import { dayCounter, readTimes, splitStamp } from './times';

/** What sar and sadf have in common. Columns have sar's names, after their device if any: `eth0.rxkB/s`. */
const SYSSTAT_SUMS: readonly ResourceSum[] = [
  { resource: 'cpu', add: /^%(user|usr|nice|system|sys|irq|soft|guest|gnice)$/ },
  { resource: 'cpu', add: /^cpu\d+\.%(user|usr|nice|system|sys|irq|soft|guest|gnice)$/ },
  { resource: 'memory', add: /^kbmemused$/ },
  { resource: 'disk', add: /^(bread|bwrtn)\/s$/, scale: 0.5 },
  { resource: 'disk', add: /^(?<device>.*)\.[rw]kB\/s$/ },
  { resource: 'disk', add: /^(?<device>.*)\.(rd|wr)_sec\/s$/, scale: 0.5 },
  { resource: 'network', add: /\.[rt]xkB\/s$/ },
];

/** A heading under which stands the name of a device, and not a reading. */
function isDeviceHeading(heading: string): boolean {
  return /^(CPU|IFACE|DEV|DEVICE|INTR|TTY|FILESYSTEM|MOUNTPOINT|FCHOST|FAN|TEMP|IN|BUS|BAT)$/.test(heading);
}

/** What goes before the names of a device's readings. All CPUs together need nothing. */
function devicePrefix(heading: string, device: string): string {
  if (heading !== 'CPU') return `${device}.`;
  return device === 'all' || toolNumber(device) === -1 ? '' : `cpu${device}.`;
}

function restartWarnings(count: number): Warning[] {
  if (count === 0) return [];
  return [{ kind: 'restarts', message: `The machine was started ${counted(count, 'time')} during the recording.` }];
}

const BANNER = /^Linux \S+ \((.*?)\)\s+(\S+)/;
const TIMED_LINE = /^(\d\d:\d\d:\d\d(?:\s[AP]M)?)(?:\s(?:UTC|[A-Z]{1,3}[SD]?T)(?= {2}))?\s+(\S.*)/i;
const HEADING = /^\d\d:\d\d:\d\d(\s[AP]M)?[ \t]+(\S+[ \t]+)*?(%\w+|kb\w+|\w+\/s|runq-sz)(\s|$)/im;

/** What `sar` prints. Its averages have no time, and so are passed over. */
export const sar: TraceFormat = {
  name: 'sar',
  recognises: (head) => HEADING.test(head),
  read: readSar,
  sums: SYSSTAT_SUMS,
};

function readSar(text: string, fileName: string): TraceFile {
  const dates = readTimes([...text.matchAll(new RegExp(BANNER, 'gm'))].map((banner) => banner[2]));
  const series = new SeriesSet(fileName);
  const damaged: number[] = [];
  const restarts = new Set<string>();
  // A file may hold several reports. Each section of one goes through the day again, so it has a clock of its own.
  const clocks = new Map<string, (secondsOfDay: number) => number>();
  let report = { host: '', count: 0 };
  let section = { headings: [] as string[], clock: dayCounter() };
  eachLine(text, (content, line) => {
    const banner = BANNER.exec(content);
    if (banner) report = { host: banner[1], count: report.count + 1 };
    const [, time, rest] = TIMED_LINE.exec(content) ?? [];
    if (time === undefined || rest.startsWith('COM ')) return;
    const cells = rest.trim().split(/\s+/);
    const { headings, clock } = section;
    if (cells[1] === 'RESTART') restarts.add(`${report.count} ${time}`);
    else if (cells.every((cell) => Number.isNaN(toolNumber(cell))) && rest.length > 4) {
      const key = `${report.count} ${cells}`;
      section = { headings: distinctHeadings(cells), clock: clocks.get(key) ?? dayCounter() };
      clocks.set(key, section.clock);
    } else if (cells.length !== headings.length) damaged.push(line);
    else {
      const seconds = (dates.seconds[report.count - 1] || 0) + clock(splitStamp(time).seconds);
      const deviceAt = headings.findIndex(isDeviceHeading);
      const prefix = deviceAt < 0 ? '' : devicePrefix(headings[deviceAt], cells[deviceAt]);
      for (const [at, heading] of headings.entries()) {
        if (at !== deviceAt) series.add(report.host, prefix + heading, seconds, toolNumber(cells[at]));
      }
    }
  });
  return series.toFile([...dates.warnings, ...restartWarnings(restarts.size), ...damagedLines(damaged)]);
}

/** NFS and TCP both have a `retrans/s`. This gives TCP's a name of its own, so that neither overwrites the other. */
function distinctHeadings(cells: readonly string[]): string[] {
  return cells.map((cell, at) => (cell === 'retrans/s' && cells[at - 1] === 'estres/s' ? 'retrseg/s' : cell));
}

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
  read: readDatabase,
  sums: SYSSTAT_SUMS,
};

function readDatabase(text: string, fileName: string): TraceFile {
  const delimiter = HEADER.exec(text)?.[1] ?? ';';
  const mark = decimalMarkOf(text, delimiter);
  const eachRecord = (visit: (cells: string[], line: number) => unknown): void =>
    eachRow(text, delimiter, ({ cells, line }) => {
      const filled = cells.slice(0, cells.findLastIndex(isFilled) + 1).map((cell) => cell.trim());
      if (filled.length > FIRST_READING) visit(filled, line);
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
    if (host.startsWith('#')) groups = groupsOf(distinctHeadings(cells));
    else if (cells[0].startsWith('LINUX-RESTART')) restarts.add(seconds);
    else if (interval !== '-1' && !(groups.length === 1 && groups[0].headings[0] === 'CPU*')) {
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

/** Undefined when the cells do not fit the headings. */
function nameCells(groups: readonly Group[], cells: readonly string[]): [name: string, cell: string][] | undefined {
  const named: [string, string][] = [];
  let at = 0;
  let cpuCount = 1;
  for (const [index, group] of groups.entries()) {
    const seen = new Set<string>();
    do {
      seen.add(cells[at]);
      const prefix = group.device ? devicePrefix(group.device, cells[at++]) : '';
      // Interrupts are skipped. Their one heading stands for a cell for each CPU that the line shows.
      if (group.headings[0] === 'CPU*') at += cpuCount;
      else for (const heading of group.headings) named.push([prefix + heading, cells[at++]]);
      if (group.device === 'CPU') cpuCount = seen.size;
    } while (group.isRepeated && !seen.has(cells[at]) && continues(group, groups[index + 1], cells, at));
  }
  return at === cells.length ? named : undefined;
}

/** The line does not say how many devices there are, so each is told from what the next group would start with. */
function continues({ device }: Group, next: Group | undefined, cells: readonly string[], at: number): boolean {
  if (at >= cells.length) return false;
  if (!next) return true;
  if (device === 'CPU' || device === 'INTR')
    return /^(\d+|[A-Z]+)$/.test(cells[at]) && /[.,]/.test(cells[at + 1] ?? '');
  return device === 'DEV' && next.device ? DISK.test(cells[at]) : Number.isNaN(toolNumber(cells[at]));
}

const DEEPEST_NESTING = 6;
const DEVICE_KEYS = ['cpu', 'iface', 'disk-device', 'filesystem', 'intr', 'device'];

const host = z.object({
  nodename: z.string(),
  statistics: z.array(z.looseObject({ timestamp: z.object({ date: z.string(), time: z.string() }).optional() })),
  restarts: z.array(z.unknown()).default([]),
});
const schema = z.object({ sysstat: z.object({ hosts: z.array(host) }) });

/** What `sadf -j` prints. */
export const sadfJson: TraceFormat = {
  name: 'sadf -j',
  recognises: (head) => looksLikeJson(head) && head.includes('"sysstat"'),
  read: readJson,
  sums: SYSSTAT_SUMS,
};

function readJson(text: string, fileName: string): TraceFile {
  const { hosts } = parseJsonAs(text, schema, fileName, 'the output of sadf -j').sysstat;
  const series = new SeriesSet(fileName);
  for (const { nodename, statistics } of hosts) {
    const { seconds } = readTimes(
      statistics.map(({ timestamp }) => (timestamp ? `${timestamp.date} ${timestamp.time}` : '')),
    );
    for (const [at, { timestamp, ...activities }] of statistics.entries()) {
      if (Number.isNaN(seconds[at])) continue;
      eachReading(activities, [], '', (name, value) => series.add(nodename, name, seconds[at], value));
    }
  }
  return series.toFile(restartWarnings(hosts.flatMap(({ restarts }) => restarts).length));
}

function eachReading(
  node: object,
  path: readonly string[],
  prefix: string,
  visit: (name: string, value: number) => void,
): void {
  const entries: [string, unknown][] = Object.entries(node);
  const device = entries.find(([key, value]) => DEVICE_KEYS.includes(key) && typeof value === 'string');
  const own = device ? devicePrefix(device[0].toUpperCase(), String(device[1])) : prefix;
  for (const [key, value] of entries) {
    if (typeof value === 'number') visit(own + sarName(path, key), value);
    else if (value && typeof value === 'object' && path.length < DEEPEST_NESTING) {
      eachReading(value, Array.isArray(node) ? [...path, ''] : [...path, key], own, visit);
    }
  }
}

/** The main activities get the names that sar prints, so that one choice of columns suits every form of a recording. */
function sarName([activity = '', part]: readonly string[], key: string): string {
  if (key.endsWith('-percent')) return `%${key.replace('-percent', '')}`;
  if (activity.startsWith('cpu-load')) return `%${key}`;
  if (activity === 'memory') return `kb${key}`;
  if (activity === 'io' || activity === 'disk' || part === 'net-dev') {
    return /^(b[a-z]{4}|[rwd]kB|\w\w_sec|[rt]x\w+)$/.test(key) ? `${key}/s` : key;
  }
  return `${part || activity}.${key}`;
}
