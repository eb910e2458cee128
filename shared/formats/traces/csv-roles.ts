import { type DecimalMark, isMissing } from '../cells/numbers';
import { looseName } from '../cells/text';
import { parseQuantity } from '../cells/units';
import { resourceOf } from './readings';
import { areStamps } from './times';

/** A column of a sheet, judged by its first cells. */
export interface SampledColumn {
  readonly index: number;
  readonly name: string;
  readonly mark: DecimalMark;
  /** Trimmed. */
  readonly cells: readonly string[];
}

export interface ColumnRoles {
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

export function assignRoles(columns: readonly SampledColumn[]): ColumnRoles {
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
export function isValueColumn({ name }: SampledColumn): boolean {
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
