import { extent, median } from '../../numerics/statistics';
import type { Warning } from '../../study/warnings';
import type { DecimalMark } from '../cells/numbers';
import { parseQuantity, parseUnit } from '../cells/units';
import { quote } from '../wording';
import { DAY_SECONDS, type DateParts, type DayOrder, dayCounter, midnightOf, parseDate, splitStamp } from './dates';
import { usualStep } from './series';

export interface Times {
  /** One for each cell; NaN where it is not a time. Epoch seconds for dates. */
  readonly seconds: Float64Array;
  readonly warnings: readonly Warning[];
}

const SAMPLED_CELLS = 200;
/** Spreadsheets count days from 1899-12-30. These are 1970, 2000 and 2100. */
const SERIAL_DAYS = { epoch: 25_569, earliest: 36_526, latest: 73_051 };

/** Reads a column of dates, times of day or numbers, by what most of its cells are. `name` may give their unit. */
export function readTimes(cells: readonly string[], name = '', mark: DecimalMark = '.'): Times {
  if (areStamps(cells.slice(0, SAMPLED_CELLS))) return readStamps(cells);
  return { seconds: readNumbers(cells, name, mark), warnings: [] };
}

/** Whether most of the cells are dates or times of day. */
export function areStamps(cells: readonly string[]): boolean {
  const isStamp = (cell: string): boolean => {
    const { date } = splitStamp(cell);
    return date === '' ? cell !== '' : parseDate(date) !== undefined;
  };
  return cells.filter((cell) => isStamp(cell.trim())).length > cells.length / 2;
}

function readStamps(cells: readonly string[]): Times {
  const dates = new Map<string, DateParts | undefined>();
  const days: (DateParts | undefined)[] = [];
  const countDays = dayCounter();
  const seconds = Float64Array.from(cells, (cell, row) => {
    const stamp = splitStamp(cell.trim());
    if (stamp.date === '') return cell.trim() === '' ? Number.NaN : countDays(stamp.seconds);
    if (!dates.has(stamp.date)) dates.set(stamp.date, parseDate(stamp.date));
    days[row] = dates.get(stamp.date);
    return days[row] ? stamp.seconds : Number.NaN;
  });
  const known = [...dates.values()].filter((parts) => parts !== undefined);
  const { order, isGuess } = dayOrderOf(known);
  const midnights = new Map(known.map((parts) => [parts, midnightOf(parts, order)]));
  days.forEach((parts, row) => {
    if (parts) seconds[row] += midnights.get(parts) ?? 0;
  });
  const message = `Dates such as ${quote(cells[0])} could be read either way, and were read ${order}. Prefer 2024-01-31.`;
  return { seconds, warnings: isGuess ? [{ kind: 'ambiguous-date', message }] : [] };
}

/** The order under which more dates exist, or else under which they lie closer together. */
function dayOrderOf(dates: readonly DateParts[]): { order: DayOrder; isGuess: boolean } {
  const [monthFirst, dayFirst] = (['month-first', 'day-first'] as const).map((order) => {
    const valid = dates.map((parts) => midnightOf(parts, order)).filter(Number.isFinite);
    const [low, high] = extent(valid);
    return { count: valid.length, span: high - low, low };
  });
  const lead = dayFirst.count - monthFirst.count || monthFirst.span - dayFirst.span;
  const isGuess = dates.length > 0 && dayFirst.count === monthFirst.count && dayFirst.low !== monthFirst.low;
  return { order: lead > 0 ? 'day-first' : 'month-first', isGuess };
}

function readNumbers(cells: readonly string[], name: string, mark: DecimalMark): Float64Array {
  const numbers = Float64Array.from(cells, (cell) => {
    const quantity = parseQuantity(cell.trim(), mark);
    return quantity ? quantity.value * (quantity.unit?.size ?? 1) : Number.NaN;
  });
  const sample = numbers.subarray(0, SAMPLED_CELLS).filter(Number.isFinite).sort();
  const size = median(sample);
  // Epoch times in seconds, and then in each thousandth, all lie between 1e9 and 1e10 times a power of 1000.
  const perSecond = [1, 1e3, 1e6, 1e9].find((scale) => size >= 0.9e9 * scale && size < 1e10 * scale);
  if (perSecond) return numbers.map((number) => number / perSecond);
  const unit = parseUnit(/[\s_([]([a-zµμ]+)[)\]]?$/i.exec(name)?.[1].toLowerCase() ?? '');
  if (unit?.family === 'time') {
    return numbers.map((number) => (unit.size < 1 ? number / Math.round(1 / unit.size) : number * unit.size));
  }
  const isSerial = size > SERIAL_DAYS.earliest && size < SERIAL_DAYS.latest && usualStep(sample) < 0.05;
  if (!isSerial || !/date|time/i.test(name)) return numbers;
  return numbers.map((days) => Math.round((days - SERIAL_DAYS.epoch) * DAY_SECONDS * 100) / 100);
}
