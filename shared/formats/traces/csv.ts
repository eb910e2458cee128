import { InputError } from '../../errors';
import { LIMITS } from '../../limits';
import { itemsAt } from '../../numerics/vectors';
import type { Warning } from '../../study/warnings';
import { looksLikeJson } from '../../text/json';
import { counted } from '../../text/quantities';
import { describeLines, quote } from '../../text/wording';
import { positionsByKey } from '../cells/grouping';
import { isMissing } from '../cells/numbers';
import { cellText, looseName, numberRepeats } from '../cells/text';
import { parseQuantity, rescale } from '../cells/units';
import { columnsOf, openSheet, type SheetStream, summaryColumn, type TextColumn } from '../csv/sheet';
import type { TraceFile, TraceFormat } from './format';
import { resourceOf } from './readings';
import { checkReadings, SeriesSet } from './series';
import { takeRows, timedRows, traceOf } from './timeline';
import { areStamps, readTimes } from './times';

/** A sheet's body, column by column. The lists of a role that no column has stay empty. */
interface Body {
  readonly lines: number[];
  readonly times: string[];
  readonly hosts: string[];
  readonly keys: string[];
  readonly readings: number[][];
}

/** Delimited text, wide or long, Grafana's exports included. */
export const csv: TraceFormat = { name: 'CSV', recognises: (head) => !looksLikeJson(head), read };

function read(text: string, fileName: string): TraceFile {
  const sheet = openSheet(text, fileName, LIMITS.traceRows);
  if (sheet.rows.length === 0) throw new InputError(`${fileName} has a header, but no rows.`);
  const rows = sheet.rows.slice(0, sheet.rows.findLastIndex((row) => summaryColumn(row) < 0) + 1 || undefined);
  const { columns, warnings } = columnsOf({ ...sheet, rows });
  const roles = assignRoles(
    columns.map((column, index) => ({ ...column, index, cells: column.cells.map((cell) => cell.trim()) })),
  );
  const body = readBody(sheet, roles, fileName, warnings);
  const t = timesOf(body, roles, warnings);
  const timed = [...t.keys()].filter((row) => !Number.isNaN(t[row]));
  if (timed.length < t.length) {
    const lines = body.lines.filter((_, row) => Number.isNaN(t[row]));
    const message = `Left out ${counted(lines.length, 'row')} without a readable time: ${describeLines(lines)}.`;
    warnings.push({ kind: 'rows-left-out', message });
  }
  const names = numberRepeats(roles.readings.map(({ name, index }) => name || `column${index + 1}`));
  const whole = traceOf(t, names, body.readings);
  if (roles.keys.length > 0) {
    const series = new SeriesSet(fileName);
    for (const [at, { name, values }] of whole.columns.entries()) {
      const suffix = isValueColumn(roles.readings[at]) ? '' : `.${name}`;
      for (const row of timed) series.add(body.hosts[row] ?? '', body.keys[row] + suffix, t[row], values[row]);
    }
    return series.toFile(warnings);
  }
  if (roles.hosts.length === 0) return { traces: [timedRows(whole)], warnings };
  const byHost = positionsByKey(itemsAt(body.hosts, timed));
  if (byHost.size > LIMITS.columns) {
    throw new InputError(`${fileName} has more than ${LIMITS.columns} hosts, which is the limit. Export fewer.`);
  }
  const traces = [...byHost].map(([name, positions]) => {
    const trace = takeRows(whole, itemsAt(timed, positions));
    return { ...trace, name, t: roles.time.length > 0 ? trace.t : Float64Array.from(positions.keys()) };
  });
  return { traces, warnings };
}

function readBody(sheet: SheetStream, roles: ColumnRoles, fileName: string, warnings: Warning[]): Body {
  const body: Body = { lines: [], times: [], hosts: [], keys: [], readings: roles.readings.map(() => []) };
  const neverWords = new Set([...roles.time, ...roles.readings].map(({ index }) => index));
  const strays = new Map<SampledColumn, { example: string; lines: number[] }>();
  const shared = interner();
  sheet.eachRow((row) => {
    if (neverWords.has(summaryColumn(row))) return;
    const { line, cells } = row;
    checkReadings(body.lines.push(line) * roles.readings.length, fileName);
    if (roles.time.length > 0) body.times.push(joined(cells, roles.time));
    if (roles.hosts.length > 0) body.hosts.push(shared(joined(cells, roles.hosts)));
    if (roles.keys.length > 0) body.keys.push(shared(joined(cells, roles.keys)));
    roles.readings.forEach((column, at) => {
      const cell = cells[column.index].trim();
      const quantity = parseQuantity(cell, column.mark);
      body.readings[at].push(quantity ? rescale(quantity.value, quantity.unit?.size ?? 1) : Number.NaN);
      if (quantity || isMissing(cell)) return;
      if (!strays.has(column)) strays.set(column, { example: cell, lines: [] });
      strays.get(column)?.lines.push(line);
    });
  });
  for (const [{ name }, { example, lines }] of strays) {
    const message = `Column ${quote(name)} has text among its numbers, such as ${quote(example)}, taken as missing`;
    warnings.push({ kind: 'stray-text', message: `${message}: ${describeLines(lines)}.` });
  }
  return body;
}

/** Keeps one copy of a name that millions of rows repeat. */
function interner(): (text: string) => string {
  const known = new Map<string, string>();
  return (text) => {
    if (!known.has(text) && known.size < LIMITS.columns) known.set(text, text);
    return known.get(text) ?? text;
  };
}

function joined(cells: readonly string[], columns: readonly SampledColumn[]): string {
  if (columns.length === 1) return cellText(cells[columns[0].index]);
  return columns.map(({ index }) => cellText(cells[index])).join(' ');
}

function timesOf(body: Body, { time: [clock], unreadClock }: ColumnRoles, warnings: Warning[]): Float64Array {
  if (unreadClock) {
    const message = `Cannot read ${quote(unreadClock.cells[0])} as a time, so rows are numbered. Prefer 2024-01-31 23:59:59.`;
    warnings.push({ kind: 'unknown-clock', message });
  }
  if (!clock) return Float64Array.from(body.lines.keys());
  const read = readTimes(body.times, clock.name, clock.mark);
  warnings.push(...read.warnings);
  return read.seconds;
}

/** A column of a sheet, judged by its first cells, which are trimmed. */
interface SampledColumn extends TextColumn {
  readonly index: number;
}

interface ColumnRoles {
  /** None, one, or a date and then a time of day. */
  readonly time: readonly SampledColumn[];
  /** Each of their values is a trace of its own. */
  readonly hosts: readonly SampledColumn[];
  /** In a long sheet, they name the series that a row belongs to. */
  readonly keys: readonly SampledColumn[];
  readonly readings: readonly SampledColumn[];
  /** Named like a clock, but its text is no time that Sonde knows. */
  readonly unreadClock?: SampledColumn;
}

const TIME_NAME =
  /^(t|ts|(date|unix|epoch|elapsed)?time(stamp)?|date|epoch|elapsed|seconds|secs?|zeit|temps|tiempo|时间|時間|время)(s|sec|seconds|ms|us|ns|min|h|utc)?$/;
const ROW_NUMBER_NAME = /^(|index|row|step|sample|tick|frame|unnamed0)$/;
const LABEL_NAME = /^(labels?|phase)$/;
const HOST_NAME = /^(host(name)?|node|instance|machine|server|replica|trace|pod|container)$/;
const KEY_NAME = /^(series|metric(name)?|name|variable|measurement|field|key|counter|device|dev|iface|interface)$/;

function assignRoles(columns: readonly SampledColumn[]): ColumnRoles {
  const stamps = columns.filter(({ cells }) => areStamps(cells));
  const others = columns.filter((column) => !stamps.includes(column) && !isPadding(column));
  const texts = others.filter(isText);
  const numbers = others.filter((column) => !texts.includes(column) && !is(LABEL_NAME, column));
  const clocks = numbers.filter(isNumericClock);
  const time = stamps.length > 0 ? stampColumns(stamps) : bestClock(clocks);
  // A second column named like a clock may be a response time, unless it too only ascends.
  const readings = numbers.filter((column) => !time.includes(column) && !(clocks.includes(column) && ascends(column)));
  const hosts = texts.filter((column) => is(HOST_NAME, column));
  const candidates = texts.filter((column) => !hosts.includes(column));
  if (time.length > 0) return { time, hosts, keys: keyColumns(candidates, [...time, ...hosts], readings), readings };
  return { time, hosts, keys: [], readings, unreadClock: texts.find((column) => is(TIME_NAME, column)) };
}

/** The one column of readings in a long sheet, whose name adds nothing to a series'. */
function isValueColumn({ name }: SampledColumn): boolean {
  return /^(value|val|reading)$/.test(looseName(name));
}

function is(pattern: RegExp, { name }: SampledColumn): boolean {
  return pattern.test(looseName(name));
}

function isPadding({ name, cells }: SampledColumn): boolean {
  return name === '' && cells.every((cell) => cell === '');
}

function isText({ cells, mark }: SampledColumn): boolean {
  const filled = cells.filter((cell) => !isMissing(cell));
  return filled.filter((cell) => !parseQuantity(cell, mark)).length > filled.length / 2;
}

function stampColumns(stamps: readonly SampledColumn[]): SampledColumn[] {
  const hasTime = ({ cells }: SampledColumn): boolean => cells.some((cell) => cell.includes(':'));
  const variety = ({ cells }: SampledColumn): number => new Set(cells).size;
  const [clock] = stamps.filter(hasTime).sort((left, right) => variety(right) - variety(left));
  const date = stamps.find((column) => !hasTime(column));
  if (!clock) return stamps.slice(0, 1);
  return date && clock.cells.some((cell) => /^\d\d?:/.test(cell)) ? [date, clock] : [clock];
}

/** A column of numbers is a clock if it is named like one, or if it comes first and counts evenly or in epoch time. */
function isNumericClock(column: SampledColumn): boolean {
  const values = valuesOf(column);
  if (values.length === 0) return false;
  if (column.name !== '' && is(TIME_NAME, column)) return true;
  if (!ascends(column) || values.length < 2 || resourceOf(column.name)) return false;
  const step = values[1] - values[0];
  const isEven = step > 0 && values.every((value, row) => Math.abs(value - values[0] - row * step) < step / 100);
  if (isEven && step === 1 && values[0] <= 1 && is(ROW_NUMBER_NAME, column)) return true;
  return (
    column.index === 0 && values.length >= 10 && (isEven || (step > 0 && /^1\d{9}(\d{3})*(\.|$)/.test(column.cells[0])))
  );
}

function bestClock(clocks: readonly SampledColumn[]): SampledColumn[] {
  const rank = (column: SampledColumn): number => 2 * Number(is(TIME_NAME, column)) + Number(ascends(column));
  return clocks.toSorted((left, right) => rank(right) - rank(left)).slice(0, 1);
}

function ascends(column: SampledColumn): boolean {
  return valuesOf(column).every((value, row, values) => row === 0 || value >= values[row - 1]);
}

function valuesOf({ cells, mark }: SampledColumn): number[] {
  return cells.flatMap((cell) => parseQuantity(cell, mark)?.value ?? []);
}

/** Text names a series if the only readings are called "value", or if it tells apart the rows that share a time. */
function keyColumns(
  texts: readonly SampledColumn[],
  identity: readonly SampledColumn[],
  readings: readonly SampledColumn[],
): SampledColumn[] {
  const rowCount = identity[0].cells.length;
  const variety = (columns: readonly SampledColumn[]): number =>
    new Set(identity[0].cells.map((_, row) => columns.map(({ cells }) => cells[row]).join('\n'))).size;
  const named = texts.filter((column) => is(KEY_NAME, column));
  const sharesTimes = variety(identity) <= 0.75 * rowCount;
  const keys = [named, texts].find((tried) => sharesTimes && variety([...identity, ...tried]) > 0.95 * rowCount);
  if (keys) return [...keys];
  if (readings.length === 1 && isValueColumn(readings[0])) return named;
  return named.filter(({ cells }) => new Set(cells).size === 1 && rowCount > 500);
}
