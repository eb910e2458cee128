import { eachLine } from '../csv/rows';
import type { TraceFile, TraceFormat } from './format';
import { damagedLines, toolNumber } from './format';
import { SeriesSet } from './series';
import { devicePrefix, isDeviceHeading, restartWarnings, SYSSTAT_SUMS } from './sysstat';
import { dayCounter, readTimes, splitStamp } from './times';

const BANNER = /^Linux \S+ \((.*?)\)\s+(\S+)/;
const TIMED_LINE = /^(\d\d:\d\d:\d\d(?:\s[AP]M)?)(?:\s(?:UTC|[A-Z]{1,3}[SD]?T)(?= {2}))?\s+(\S.*)/i;
const HEADING = /^\d\d:\d\d:\d\d(\s[AP]M)?[ \t]+(\S+[ \t]+)*?(%\w+|kb\w+|\w+\/s|runq-sz)(\s|$)/im;

/** One run of sar. A file may hold several, one after another. */
interface Report {
  readonly host: string;
  readonly midnight: number;
  /** By heading, since each section goes through the day again. */
  readonly clocks: Map<string, (secondsOfDay: number) => number>;
}

interface Section {
  readonly headings: readonly string[];
  readonly clock: (secondsOfDay: number) => number;
}

/** What `sar` prints. Its averages have no time, and so are passed over. */
export const sar: TraceFormat = {
  name: 'sar',
  recognises: (head) => HEADING.test(head),
  read,
  sums: SYSSTAT_SUMS,
};

function read(text: string, fileName: string): TraceFile {
  const banners = [...text.matchAll(new RegExp(BANNER, 'gm'))];
  const dates = readTimes(banners.map((banner) => banner[2]));
  const reports = banners.map(
    ([, host], at): Report => ({ host, midnight: dates.seconds[at] || 0, clocks: new Map() }),
  );
  const series = new SeriesSet(fileName);
  const damaged: number[] = [];
  let report: Report = { host: '', midnight: 0, clocks: new Map() };
  let reportCount = 0;
  let section: Section | undefined;
  const restarts = new Set<string>();
  eachLine(text, (content, line) => {
    if (BANNER.test(content)) report = reports[reportCount++];
    const [, time, rest] = TIMED_LINE.exec(content) ?? [];
    if (time === undefined || rest.startsWith('COM ')) return;
    const cells = rest.trim().split(/\s+/);
    if (cells[1] === 'RESTART') restarts.add(`${reportCount} ${time}`);
    else if (cells.every((cell) => Number.isNaN(toolNumber(cell))) && rest.length > 4)
      section = sectionOf(cells, report);
    else if (cells.length !== section?.headings.length) damaged.push(line);
    else addRow(series, report, section, splitStamp(time).seconds, cells);
  });
  const warnings = [...dates.warnings, ...restartWarnings(restarts.size), ...damagedLines(damaged)];
  return series.toFile(warnings);
}

function sectionOf(headings: readonly string[], { clocks }: Report): Section {
  const key = headings.join(' ');
  const clock = clocks.get(key) ?? dayCounter();
  clocks.set(key, clock);
  return { headings, clock };
}

function addRow(series: SeriesSet, report: Report, section: Section, secondsOfDay: number, cells: string[]): void {
  const { headings, clock } = section;
  const seconds = report.midnight + clock(secondsOfDay);
  const deviceAt = headings.findIndex(isDeviceHeading);
  const prefix = deviceAt < 0 ? '' : devicePrefix(headings[deviceAt], cells[deviceAt]);
  for (const [at, heading] of headings.entries()) {
    if (at !== deviceAt) series.add(report.host, prefix + heading, seconds, toolNumber(cells[at]));
  }
}
