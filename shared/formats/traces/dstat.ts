import { InputError } from '../../errors';
import type { DecimalMark } from '../cells/numbers';
import { numberRepeats } from '../cells/text';
import { detectDelimiter, eachRow, isFilled } from '../csv/rows';
import { damagedLines, decimalMarkOf, type TraceFile, type TraceFormat, toolNumber } from './format';
import { checkReadings } from './series';
import { timedRows, traceOf } from './timeline';
import { readTimes } from './times';

const BANNER = /^"?(pcp-)?(dstat|dool) .*CSV output/im;
const CLOCK = /(^|\.)(time|epoch|date\/time)$/;
/** The other columns are rates, and on a run's first line they are averages since boot. */
const LEVELS = /^(memory|advanced memory|swap|total swap|load avg)/;

/** One start of dstat. It appends to its file, so there may be several. */
interface Run {
  /** The rows above the data. */
  readonly head: (readonly string[])[];
  names: readonly string[];
  readings: number[][];
  readonly stamps: string[];
}

/** What `dstat --output` writes, and its successors dool and pcp-dstat. A column is named `group.heading`. */
export const dstat: TraceFormat = {
  name: 'dstat',
  recognises: (head) => BANNER.test(head),
  read,
  sums: [
    { resource: 'cpu', add: /^total (cpu )?usage\.(usr|sys|hiq|siq)$/ },
    { resource: 'memory', add: /^memory usage\.used$/, scale: 1 / 1024 },
    { resource: 'disk', add: /^dsk\/total\.(read|writ)$/, scale: 1 / 1024 },
    { resource: 'disk', add: /^dsk\/(?<device>.*)\.(read|writ)$/, scale: 1 / 1024 },
    { resource: 'network', add: /^net\/total\.(recv|send)$/, scale: 1 / 1024 },
    { resource: 'network', add: /^net\/.*\.(recv|send)$/, scale: 1 / 1024 },
  ],
};

function read(text: string, fileName: string): TraceFile {
  const runs: Run[] = [];
  const damaged: number[] = [];
  let readingCount = 0;
  const delimiter = detectDelimiter(text);
  const mark = decimalMarkOf(text, delimiter);
  eachRow(text, delimiter, ({ cells, line }) => {
    // A run that is appended to a file has no banner.
    if (BANNER.test(cells[0]) || (cells[0] === 'Host:' && runs.at(-1)?.stamps.length))
      runs.push({ head: [], names: [], readings: [], stamps: [] });
    const run = runs.at(-1);
    if (!run) return;
    if (run.stamps.length === 0 && !/^\s*(\w{3}-|-)?\d/.test(cells[0])) run.head.push(cells);
    else if (!addRow(run, cells, mark, fileName)) damaged.push(line);
    readingCount += cells.length;
    checkReadings(readingCount, fileName);
  });
  const hasClock = ({ names }: Run): boolean => names.some((name) => CLOCK.test(name));
  const isInBits = ({ head }: Run): boolean => /^"?dool/im.test(text.slice(0, 100)) && !/--bytes/.test(head.join());
  const traces = runs.map((run) => {
    const t = hasClock(run) ? timesOf(run) : Float64Array.from(run.stamps.keys());
    const inBytes = (values: number[], at: number): number[] =>
      isInBits(run) && /^(dsk|net)\/.*\.(read|writ|recv|send)$/.test(run.names[at])
        ? values.map((bits) => bits / 8)
        : values;
    const { columns } = traceOf(t, run.names, run.readings.map(inBytes));
    return timedRows({ name: '', t, columns: columns.filter(({ name }) => !CLOCK.test(name)) });
  });
  const remarks = runs.some(isInBits)
    ? ['Without --bytes, dool writes disk and network in bits. They were converted.']
    : [];
  return { traces, warnings: damagedLines(damaged), remarks, countsRows: !runs.some(hasClock) };
}

function addRow(run: Run, cells: readonly string[], mark: DecimalMark, fileName: string): boolean {
  if (run.names.length === 0) {
    if (run.head.length < 3) throw new InputError(`${fileName} lacks dstat's two rows of headings above its data.`);
    run.names = columnNames(run.head[run.head.length - 2], run.head[run.head.length - 1]);
    run.readings = run.names.map(() => []);
  }
  const values = run.names.map((_, at) => toolNumber(cells[at], mark));
  if (cells.length < run.names.length || values.every(Number.isNaN)) return false;
  for (const [at, name] of run.names.entries()) {
    run.readings[at].push(run.stamps.length > 0 || LEVELS.test(name) ? values[at] : Number.NaN);
  }
  run.stamps.push(cells[run.names.findIndex((name) => CLOCK.test(name))] ?? '');
  return true;
}

/** A group's name stands only above its first column. Later versions repeat it in the heading: `dsk/total:read`. */
function columnNames(groups: readonly string[], headings: readonly string[]): string[] {
  let group = '';
  const names = headings.slice(0, headings.findLastIndex(isFilled) + 1).map((heading, at) => {
    group = groups[at]?.trim() || group;
    return `${group}.${heading.trim().replace(/^.*:/, '')}`;
  });
  return numberRepeats(names);
}

/** The clock is "31-01 23:59:59", or dool's "Jan-31". The banner has the year, which goes up when January comes. */
function timesOf({ head, stamps }: Run): Float64Array {
  const started = head.flat().findLast((cell) => /^\d\d? \w{3} \d{4} /.test(cell));
  const isJanuary = (stamp: string): boolean => /^(Jan-|\d\d-01 )/.test(stamp);
  const withYear = (stamp: string): string => {
    const year = Number(started?.split(' ')[2] ?? 2000) + Number(isJanuary(stamp) && !isJanuary(stamps[0]));
    return stamp.replace(/^(\d\d)-(\d\d) /, `${year}-$2-$1 `).replace(/^([a-z]{3})-(\d\d) /i, `$1 $2 ${year} `);
  };
  return readTimes(stamps.map(withYear)).seconds;
}
