export const DAY_SECONDS = 86_400;

/** A date's three numbers. Where the year comes last and the month is not named, the first two may be either way. */
export interface DateParts {
  readonly year: number;
  readonly first: number;
  readonly second: number;
  readonly order?: DayOrder;
}

export type DayOrder = 'day-first' | 'month-first';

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

/** Splits the time of day from whatever stands around it. The date is not checked here. */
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
export function parseDate(text: string): DateParts | undefined {
  if (text.length > LONGEST_STAMP) return undefined;
  const numbers = text.match(/\d+/g) ?? [];
  const words = text.toLowerCase().match(/[a-z]{3,}/g) ?? [];
  const month = 1 + Math.max(-1, ...words.map((word) => MONTHS.indexOf(word.slice(0, 3))));
  if (month > 0 && numbers.length === 2) {
    const [day, year] = numbers[0].length === 4 ? numbers.toReversed() : numbers;
    return { year: fullYear(year), first: month, second: Number(day), order: 'month-first' };
  }
  if (!NUMERIC_DATE.test(text)) return undefined;
  const [left, middle, right] = numbers.map(Number);
  if (left >= 1000) return { year: left, first: middle, second: right, order: 'month-first' };
  return {
    year: fullYear(numbers[2]),
    first: left,
    second: middle,
    order: text.includes('.') ? 'day-first' : undefined,
  };
}

/** Epoch seconds at the date's start; NaN when there is no such day. */
export function midnightOf({ year, first, second, order }: DateParts, assumed: DayOrder): number {
  const [month, day] = (order ?? assumed) === 'month-first' ? [first, second] : [second, first];
  const date = new Date(Date.UTC(year, month - 1, day));
  return date.getUTCMonth() === month - 1 && date.getUTCDate() === day ? date.getTime() / 1000 : Number.NaN;
}

/** Turns times of day into a count of seconds that goes on past midnight. A small step back is only a row out of order. */
export function dayCounter(): (secondsOfDay: number) => number {
  let last: number | undefined;
  return (secondsOfDay) => {
    const step = secondsOfDay - (last ?? secondsOfDay);
    last = secondsOfDay - DAY_SECONDS * Math.round(step / DAY_SECONDS - 0.25);
    return last;
  };
}

function fullYear(digits: string): number {
  return Number(digits) + (digits.length === 2 ? 2000 : 0);
}
