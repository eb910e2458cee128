import { mean, quantile, sum } from '../../numerics/statistics';
import type { Warning } from '../../study/warnings';
import { quote } from '../../text/wording';
import { countEach } from '../cells/grouping';
import { isMissing, parseQuantity } from '../cells/numbers';
import { looseName } from '../cells/text';
import type { TextColumn } from '../csv/sheet';
import { resourceOf } from './readings';
import { areStamps, readTimes } from './times';

/** What each column of a sheet is for, judged by its first cells, which are trimmed. */
export interface ColumnRoles {
  /** None, one, or a date and then a time of day. */
  readonly time: readonly TextColumn[];
  /** Each of their values is a trace of its own. */
  readonly hosts: readonly TextColumn[];
  /** In a long sheet, they name the series that a row belongs to. */
  readonly keys: readonly TextColumn[];
  readonly readings: readonly TextColumn[];
  /** It gives the unit of each row's one reading. */
  readonly unit?: TextColumn;
  readonly spare: readonly TextColumn[];
  /** There is no clock, or it only numbers the rows. */
  readonly countsRows: boolean;
  readonly warnings: readonly Warning[];
}

const TIME_NAME =
  /^(t|ts|(date|unix|epoch|elapsed)?time(stamp)?|date|epoch|elapsed|seconds|secs?|zeit|temps|tiempo|时间|時間|время)(s|sec|seconds|ms|us|ns|min|h|utc)?$/;
const ROW_NUMBER_NAME = /^(|index|row|step|sample|tick|frame|unnamed0)$/;
const LABEL_NAME = /^(labels?|phase)$/;
const HOST_NAME = /^(host(name)?|node|instance|machine|server|replica|trace|pod|container)$/;
const ID_NAME = /^(index|gpu|core|rank|worker|device|node|replica|\w*id)$/;
const KEY_NAME = /^(series|metric(name)?|name|variable|measurement|field|key|counter|device|dev|iface|interface)$/;

/** `by` holds the columns that the user named to tell the traces apart. */
export function assignRoles(all: readonly TextColumn[], by: readonly TextColumn[]): ColumnRoles {
  const columns = all.filter((column) => !by.includes(column) && (column.name !== '' || column.cells.some(Boolean)));
  const stamps = columns.filter(({ cells }) => areStamps(cells));
  const texts = columns.filter((column) => !stamps.includes(column) && isText(column));
  const numbers = columns.filter((column) => ![...stamps, ...texts].includes(column) && !is(LABEL_NAME, column));
  const rank = (column: TextColumn): number => 2 * Number(is(TIME_NAME, column)) + Number(ascends(column));
  const clocks = numbers.filter(isNumericClock).sort((left, right) => rank(right) - rank(left));
  const time = stamps.length > 0 ? stampColumns(stamps) : clocks.slice(0, 1);
  // A second column named like a clock may be a response time, unless it too only ascends.
  const values = numbers.filter((column) => !time.includes(column) && !(clocks.includes(column) && ascends(column)));
  const devices = values.filter((column) => is(ID_NAME, column) && takesTurns(column)).slice(0, 1);
  const hosts = by.length > 0 ? [...by] : [...texts.filter((column) => is(HOST_NAME, column)), ...devices];
  const candidates = texts.filter((column) => !hosts.includes(column));
  const keys = time.length > 0 ? keyColumns(candidates, [...time, ...hosts], values) : [];
  if (hosts.length + keys.length === 0) {
    // Readings may go round too, so numbers name the series only where the clock shows rows that belong together.
    const tried = [
      ...texts.filter((column) => !is(LABEL_NAME, column)),
      ...(time.slice(-1).some(isBunched) ? values : []),
    ];
    hosts.push(...tried.filter(takesTurns).slice(0, 1));
  }
  const readings = values.filter((column) => !hosts.includes(column));
  const unit = readings.length === 1 ? texts.find((column) => is(/^units?$/, column)) : undefined;
  const spare = columns.filter((column) => ![...time, ...hosts, ...keys, ...readings, unit].includes(column));
  const warnings = spare.flatMap((column) => warningOf(column, time.length > 0));
  const countsRows = stamps.length === 0 && time.every((clock) => !is(TIME_NAME, clock) && numbersRows(clock));
  return { time, hosts, keys, readings, unit, spare, countsRows, warnings };
}

/** Text that was probably meant as a clock, or as readings. */
function warningOf(column: TextColumn, hasClock: boolean): Warning[] {
  const [name, cell] = [column.name, column.cells[0]].map(quote);
  if (!hasClock && is(TIME_NAME, column)) {
    return [{ kind: 'unknown-clock', message: `Cannot read ${cell} as a time. Prefer 2024-01-31 23:59:59.` }];
  }
  if (!/^\W?\d/.test(column.cells[0]) || !isText(column) || areStamps(column.cells)) return [];
  const message = `Left out column ${name}: ${cell} is not one number in a known unit. Give each number its own column.`;
  return [{ kind: 'column-left-out', message }];
}

/** Whether a few values follow each other in a fixed round, as the devices of an interleaved recording do. */
function takesTurns({ cells }: TextColumn): boolean {
  const kinds = new Set(cells).size;
  const turns = cells.slice(1).flatMap((cell, row) => (cell === cells[row] ? [] : `${cells[row]}\n${cell}`));
  const counts = [...countEach(turns).values()].sort((left, right) => right - left);
  return kinds <= cells.length / 3 && sum(counts.slice(0, kinds)) >= 0.8 * (cells.length - 1);
}

/** Whether many rows have nearly the time of the row before. */
function isBunched({ cells, name, mark }: TextColumn): boolean {
  const t = readTimes(cells, name, mark).seconds.filter(Number.isFinite);
  const steps = t.subarray(1).map((time, row) => Math.abs(time - t[row]));
  return quantile(steps, 0.25) < mean(steps) / 10;
}

function numbersRows(column: TextColumn): boolean {
  return valuesOf(column).every((value, row, values) => values[0] <= 1 && value === values[0] + row);
}

/** The one column of readings in a long sheet, whose name adds nothing to a series'. */
export function isValueColumn({ name }: TextColumn): boolean {
  return /^(value|val|reading)$/.test(looseName(name));
}

function is(pattern: RegExp, { name }: TextColumn): boolean {
  return pattern.test(looseName(name));
}

function isText({ cells, mark }: TextColumn): boolean {
  const filled = cells.filter((cell) => !isMissing(cell));
  return filled.filter((cell) => !parseQuantity(cell, mark)).length > filled.length / 2;
}

function stampColumns(stamps: readonly TextColumn[]): TextColumn[] {
  const hasTime = ({ cells }: TextColumn): boolean => cells.some((cell) => cell.includes(':'));
  const variety = ({ cells }: TextColumn): number => new Set(cells).size;
  const [clock] = stamps.filter(hasTime).sort((left, right) => variety(right) - variety(left));
  const date = stamps.find((column) => !hasTime(column));
  if (!clock) return stamps.slice(0, 1);
  return date && clock.cells.some((cell) => /^\d\d?:/.test(cell)) ? [date, clock] : [clock];
}

/** A column of numbers is a clock if it is named like one, or if it comes first and counts evenly or in epoch time. */
function isNumericClock(column: TextColumn): boolean {
  const values = valuesOf(column);
  if (values.length === 0) return false;
  if (column.name !== '' && is(TIME_NAME, column)) return true;
  if (!ascends(column) || values.length < 2 || resourceOf(column.name)) return false;
  const step = values[1] - values[0];
  const isEven = step > 0 && values.every((value, row) => Math.abs(value - values[0] - row * step) < step / 100);
  if (is(ROW_NUMBER_NAME, column) && numbersRows(column)) return true;
  return (
    column.index === 0 && values.length >= 10 && (isEven || (step > 0 && /^1\d{9}(\d{3})*(\.|$)/.test(column.cells[0])))
  );
}

function ascends(column: TextColumn): boolean {
  return valuesOf(column).every((value, row, values) => row === 0 || value >= values[row - 1]);
}

function valuesOf({ cells, mark }: TextColumn): number[] {
  return cells.flatMap((cell) => parseQuantity(cell, mark)?.value ?? []);
}

/** Text names a series if the only readings are called "value", or if it tells apart the rows that share a time. */
function keyColumns(
  texts: readonly TextColumn[],
  identity: readonly TextColumn[],
  readings: readonly TextColumn[],
): TextColumn[] {
  const rowCount = identity[0].cells.length;
  const variety = (columns: readonly TextColumn[]): number =>
    new Set(identity[0].cells.map((_, row) => columns.map(({ cells }) => cells[row]).join('\n'))).size;
  const named = texts.filter((column) => is(KEY_NAME, column));
  const sharesTimes = variety(identity) <= 0.75 * rowCount;
  const keys = [named, texts].find((tried) => sharesTimes && variety([...identity, ...tried]) > 0.95 * rowCount);
  if (keys) return [...keys];
  if (readings.length === 1 && isValueColumn(readings[0])) return named;
  return named.filter(({ cells }) => new Set(cells).size === 1 && rowCount > 500);
}
