import { InputError } from '../../errors';
import type { Warning } from '../../study/warnings';
import { numberRepeats } from '../cells/text';
import { detectDelimiter, eachRow, isFilled, type SheetRow } from '../csv/rows';
import { damagedLines, decimalMarkOf, type TraceFile, type TraceFormat, toolNumber } from './format';
import { checkReadings } from './series';
import { toolTrace } from './timeline';

const BANNER = /^"?(pcp-)?(dstat|dool) .*CSV output/im;
const CLOCK = /(^|\.)(time|epoch|date\/time)$/;
const LEVELS = /^(memory|advanced memory|swap|total swap|load avg)/;
const TRANSFERS = /^(dsk|net)\/.*\.(read|writ|recv|send)$/;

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
  const delimiter = detectDelimiter(text);
  const mark = decimalMarkOf(text, delimiter);
  // dstat appends to its file, so there may be several runs. Only the first is sure to have a banner.
  const runs: { head: string[][]; body: SheetRow[] }[] = [];
  let readingCount = 0;
  eachRow(text, delimiter, (row) => {
    const isStart = BANNER.test(row.cells[0]) || (row.cells[0] === 'Host:' && runs.at(-1)?.body.length);
    if (isStart) runs.push({ head: [], body: [] });
    const run = runs.at(-1);
    if (run?.body.length === 0 && !/^\s*(\w{3}-|-)?\d/.test(row.cells[0])) run.head.push([...row.cells]);
    else run?.body.push(row);
    readingCount += row.cells.length;
    checkReadings(readingCount, fileName);
  });
  const file = { warnings: [] as Warning[], remarks: [] as string[], countsRows: true };
  const traces = runs.flatMap(({ head, body }) => {
    if (body.length === 0) return [];
    if (head.length < 3) throw new InputError(`${fileName} lacks dstat's two rows of headings above its data.`);
    const names = columnNames(head[head.length - 2], head[head.length - 1]);
    const isInBits = /dool/i.test(runs[0].head[0][0]) && !head.join().includes('--bytes');
    if (isInBits) file.remarks.push('Without --bytes, dool writes disk and network in bits. They were converted.');
    const sizes = names.map((name) => (isInBits && TRANSFERS.test(name) ? 1 / 8 : 1));
    const fits = ({ cells }: SheetRow): boolean =>
      cells.length >= names.length && cells.some((cell) => toolNumber(cell, mark) >= 0);
    const rows = body.filter(fits).map(({ cells }) => cells);
    file.warnings.push(...damagedLines(body.filter((row) => !fits(row)).map(({ line }) => line)));
    const clockAt = names.findIndex((name) => CLOCK.test(name));
    file.countsRows &&= clockAt < 0;
    const readings = rows.map((cells) => sizes.map((size, at) => size * toolNumber(cells[at], mark)));
    const stamps = rows.map((cells) => cells[clockAt] ?? '');
    const trace = toolTrace(names, readings, withYears(stamps, head), LEVELS);
    return { ...trace, columns: trace.columns.filter(({ name }) => !CLOCK.test(name)) };
  });
  return { ...file, traces };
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
function withYears(stamps: readonly string[], head: readonly string[][]): string[] {
  const started = head.flat().findLast((cell) => /^\d\d? \w{3} \d{4} /.test(cell));
  const isJanuary = (stamp: string): boolean => /^(Jan-|\d\d-01 )/.test(stamp);
  return stamps.map((stamp) => {
    const year = Number(started?.split(' ')[2] ?? 2000) + Number(isJanuary(stamp) && !isJanuary(stamps[0]));
    return stamp.replace(/^(\d\d)-(\d\d) /, `${year}-$2-$1 `).replace(/^([a-z]{3})-(\d\d) /i, `$1 $2 ${year} `);
  });
}
