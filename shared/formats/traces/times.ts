import { DateTime } from 'luxon';
import { extent, median } from '../../numerics/statistics';
import type { Warning } from '../../study/warnings';
import { convert, parseUnit } from '../../text/units';
import { quote } from '../../text/wording';
import { type DecimalMark, parseQuantity } from '../cells/numbers';
import { usualStep } from './series';

export interface Times {
  /** One for each cell; NaN where it is not a time. Epoch seconds for dates. */
  readonly seconds: Float64Array;
  readonly warnings: readonly Warning[];
}

const SAMPLED_CELLS = 200;
/** Spreadsheets count days from 1899-12-30. These are 1970, 2000 and 2100. */
const SERIAL_DAYS = { epoch: 25_569, earliest: 36_526, latest: 73_051 };

/** Reads a column as dates, times of day or numbers, whichever most of its cells are. `name` may give their unit. */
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
    const { value = Number.NaN, unit } = parseQuantity(cell, mark) ?? {};
    return unit ? (convert(value, unit.symbol, 's') ?? value * unit.size) : value;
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

const DAY_SECONDS = 86_400;

/** A date's three numbers. Where the year comes last and the month is not named, the first two may be either way. */
interface DateParts {
  readonly year: number;
  readonly first: number;
  readonly second: number;
  readonly order?: DayOrder;
}

type DayOrder = 'day-first' | 'month-first';

export interface Stamp {
  /** The text of the date; empty for a time of day alone. */
  readonly date: string;
  /** Since that date's midnight in UTC. A time without a zone is taken as UTC, whatever this machine's zone. */
  readonly seconds: number;
}

const LONGEST_STAMP = 80;
const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const COMPACT = /^(20\d\d)([01]\d)([0-3]\d)[T_ -]?([0-2]\d)([0-5]\d)([0-5]\d)(?!\d)/;
const NUMERIC_DATE = /^\D{0,5}(\d{4}[-/.年] ?\d\d?[-/.月] ?\d\d?|\d\d?[-/.] ?\d\d?[-/.] ?(\d\d){1,2})\D{0,8}$/;
const TIME =
  /(?<!\d)T?(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s?(?:([ap])\.?m\b\.?)?\s?(?:Z|UTC|GMT)?\s?(?:([+-])(\d\d):?(\d\d)?)?/i;

/**
 * Splits the time of day from whatever stands around it. The date is not checked here. This runs for every row, where
 * Luxon's parsers take over ten times as long, so Luxon is asked only about each distinct date.
 */
export function splitStamp(written: string): Stamp {
  const text = written.replace(COMPACT, '$1-$2-$3 $4:$5:$6');
  const match = text.length > LONGEST_STAMP ? null : TIME.exec(text);
  if (!match) return { date: text, seconds: 0 };
  const [whole, hour, minute, second = '0', half, sign, zoneHours, zoneMinutes = '0'] = match;
  const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : Number(hour);
  const offset = sign ? Number(`${sign}1`) * (3600 * Number(zoneHours) + 60 * Number(zoneMinutes)) : 0;
  return {
    date: `${text.slice(0, match.index)} ${text.slice(match.index + whole.length)}`.trim(),
    seconds: 3600 * hours + 60 * Number(minute) + Number(second.replace(',', '.')) - offset,
  };
}

/** Year first or last, with the month as a number or an English name. Weekdays and names of zones are passed over. */
function parseDate(text: string): DateParts | undefined {
  if (text.length > LONGEST_STAMP) return undefined;
  const numbers = text.match(/\d+/g) ?? [];
  const words = text.toLowerCase().match(/[a-z]{3,}/g) ?? [];
  const month = 1 + Math.max(-1, ...words.map((word) => MONTHS.indexOf(word.slice(0, 3))));
  const fullYear = (digits: string): number => Number(digits) + (digits.length === 2 ? 2000 : 0);
  if (month > 0 && numbers.length === 2) {
    const [day, year] = numbers[0].length === 4 ? numbers.toReversed() : numbers;
    return { year: fullYear(year), first: month, second: Number(day), order: 'month-first' };
  }
  if (!NUMERIC_DATE.test(text)) return undefined;
  const [left, middle, right] = numbers.map(Number);
  if (left >= 1000) return { year: left, first: middle, second: right, order: 'month-first' };
  const order = text.includes('.') ? 'day-first' : undefined;
  return { year: fullYear(numbers[2]), first: left, second: middle, order };
}

/** Epoch seconds at the date's start; NaN when there is no such day. */
function midnightOf({ year, first, second, order }: DateParts, assumed: DayOrder): number {
  const [month, day] = (order ?? assumed) === 'month-first' ? [first, second] : [second, first];
  // Naming a locale spares Luxon the slow look-up of the system's.
  return DateTime.utc(year, month, day, { locale: 'en-US' }).toSeconds();
}

/**
 * Turns times of day into a count of seconds that goes on past midnight. A small step back is only a row out of
 * order.
 */
export function dayCounter(): (secondsOfDay: number) => number {
  let last: number | undefined;
  return (secondsOfDay) => {
    const step = secondsOfDay - (last ?? secondsOfDay);
    last = secondsOfDay - DAY_SECONDS * Math.round(step / DAY_SECONDS - 0.25);
    return last;
  };
}
