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
    { resource: 'disk', add: /^dsk\/.*\.(read|writ)$/, scale: 1 / 1024 },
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
    if (BANNER.test(cells[0])) runs.push({ head: [], names: [], readings: [], stamps: [] });
    const run = runs.at(-1);
    if (!run) return;
    if (run.stamps.length === 0 && !/^\s*-?\d/.test(cells[0])) run.head.push(cells);
    else if (!addRow(run, cells, mark, fileName)) damaged.push(line);
    readingCount += cells.length;
    checkReadings(readingCount, fileName);
  });
  const traces = runs.map((run) => {
    const t = run.names.some((name) => CLOCK.test(name)) ? timesOf(run) : Float64Array.from(run.stamps.keys());
    const { columns } = traceOf(t, run.names, run.readings);
    return timedRows({ name: '', t, columns: columns.filter(({ name }) => !CLOCK.test(name)) });
  });
  return { traces, warnings: damagedLines(damaged) };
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

/** dstat's clock is "31-01 23:59:59", with no year. The banner has one, and it goes up when the month goes down. */
function timesOf({ head, stamps }: Run): Float64Array {
  const started = head.flat().findLast((cell) => /^\d\d? \w{3} \d{4} /.test(cell));
  const year = Number(started?.split(' ')[2] ?? 2000);
  const firstMonth = stamps[0]?.slice(3, 5);
  const withYear = (stamp: string): string =>
    stamp.replace(/^(\d\d)-(\d\d) /, (_, day, month) => `${year + Number(month < firstMonth)}-${month}-${day} `);
  return readTimes(stamps.map(withYear)).seconds;
}
