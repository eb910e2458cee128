import { median } from '../../numerics/statistics';
import type { Value } from '../../space/dimension';
import type { Warning } from '../../study/warnings';
import { nearestWord } from '../../text/suggest';
import { listed, quote } from '../../text/wording';
import { commonest, countEach, positionsByKey } from '../cells/grouping';
import { isMissing, parseNumber, parsePlainNumber, parseQuantity } from '../cells/numbers';
import { cellText, indexOfName, isMarked } from '../cells/text';
import type { TextColumn } from '../csv/sheet';
import { numbersIn, type PlaceOf } from './layout';

/** One for each row; undefined where the cell is blank. */
export type ColumnValues = readonly (Value | undefined)[];

export type ReadColumn = { readonly values: ColumnValues; readonly unit?: string };

/** Reads cells that a program wrote, each of which means exactly what it says. */
export function verbatimValues({ cells }: TextColumn): ColumnValues {
  const areVersions = lookLikeVersions(cells);
  return cells.map((cell) => {
    const text = cellText(cell);
    if (isMarked(cell) || (areVersions && text !== '')) return text;
    if (text === 'true' || text === 'false') return text === 'true';
    return text === '' ? undefined : (parsePlainNumber(text) ?? text);
  });
}

/** Cells that a person or a spreadsheet wrote: numbers if they can be, and otherwise categories. */
export function typedValues(column: TextColumn, placeOf: PlaceOf, warnings: Warning[]): ReadColumn {
  const { name, cells, mark } = column;
  if (lookLikeVersions(cells)) {
    const message = `Column ${quote(name)} has values like 1.9 and 1.10, so it is read as versions and not as numbers.`;
    warnings.push({ kind: 'versions', message });
    return { values: cells.map((cell) => cellText(cell) || undefined) };
  }
  const counts = [...countEach(cells.filter((cell) => !isMissing(cell.trim())))];
  const isText = hasUnclearM(column, [...new Map(counts).keys()]);
  const isNumber = ([cell]: [string, number]): boolean => !isText && parseQuantity(cell, mark) !== undefined;
  const numbers = counts.filter(isNumber);
  const words = counts.filter((entry) => !isNumber(entry));
  const recursNone = cells.filter((cell) => /^none$/i.test(cell.trim())).length > 1;
  if (numbers.length > 0 && !recursNone && (words.length === 0 || areStray(words, numbers))) {
    return numbersIn(column, placeOf);
  }
  if (numbers.length > words.length) {
    const message =
      `Column ${quote(name)} has ${listed(words.map(([word]) => quote(word.trim()))) || '"none"'} among its numbers, ` +
      'so its values are read as unordered categories. If they are slips, correct them.';
    warnings.push({ kind: 'mixed-column', message });
  }
  const values = categories(column, warnings);
  warnings.push(...likelySlips(name, values));
  return { values };
}

/** 512m is thousandths among cores or plain numbers, and minutes among times. Elsewhere it may be a size or a count. */
function hasUnclearM({ name, mark }: TextColumn, cells: readonly string[]): boolean {
  const others = cells.map((cell) => parseQuantity(cell, mark)).filter((each) => each?.unit?.symbol !== 'm');
  if (others.length === cells.length || /cpu|core/i.test(name)) return false;
  return others.length === 0 || others.some((each) => !each || (each.unit && each.unit.family !== 'time'));
}

const MOST_COMPARED_WORDS = 100;

/** A rare word that is nearly a common one, such as "gzip.". Codes with digits, such as m4 and r4, are often close. */
function likelySlips(name: string, values: ColumnValues): Warning[] {
  const counts = countEach(values.filter((value) => typeof value === 'string'));
  return [...(counts.size > MOST_COMPARED_WORDS ? [] : counts)].flatMap(([word, count]) => {
    const common = [...counts.keys()].filter((other) => (counts.get(other) ?? 0) >= 3 * count);
    const meant = /^\D{3,}$/.test(word) ? nearestWord(word, common) : common[indexOfName(common, word)];
    const message = `Column ${quote(name)}: the rare ${quote(word)} is read as a value of its own. If ${quote(meant ?? '')} was meant, correct it.`;
    return meant ? { kind: 'likely-slip', message } : [];
  });
}

/** As numbers, 1.1 and 1.10 would be one. And no one writes amounts as 3.9 and 3.10, with unlike precision. */
function lookLikeVersions(cells: readonly string[]): boolean {
  const texts = new Set(cells.map((cell) => cell.trim()));
  return [...texts].some(
    (text) => /^\d+\.10$/.test(text) && ['1', '9'].some((minor) => texts.has(text.replace(/10$/, minor))),
  );
}

/**
 * A setting such as "auto" recurs about as often as each number does. A typing mistake is rare, or has digits in it.
 */
function areStray(words: readonly [string, number][], numbers: readonly [string, number][]): boolean {
  const rowsOf = (counts: readonly [string, number][]): number => counts.reduce((sum, [, count]) => sum + count, 0);
  if (rowsOf(words) >= rowsOf(numbers) || words.some(([word]) => isMarked(word))) return false;
  const usual = median(numbers.map(([, count]) => count));
  const isOdd = ([word, count]: [string, number]): boolean =>
    count < usual / 2 || (count === 1 && (/\d/.test(word) || rowsOf(numbers) > 5));
  return words.every(isOdd);
}

function categories({ name, cells, mark }: TextColumn, warnings: Warning[]): ColumnValues {
  const texts = cells.map((cell) => cellText(cell).normalize('NFC').replaceAll('\u00a0', ' '));
  const spellings = new Map<string, string>();
  for (const [key, rows] of positionsByKey(texts.map(spellingKey))) {
    const variants = rows.map((row) => texts[row]);
    spellings.set(key, commonest(variants) ?? key);
    if (new Set(variants).size > 1 && !/^(true|false)$/.test(key)) {
      const message = `Column ${quote(name)}: ${listed([...new Set(variants)].map(quote))} are read as one value.`;
      warnings.push({ kind: 'spellings-merged', message });
    }
  }
  return texts.map((text, row) => {
    if (isMarked(cells[row])) return text;
    if (/^(true|false)$/i.test(text)) return text.toLowerCase() === 'true';
    return /^(<NA>)?$/.test(text) ? undefined : (parseNumber(text, mark) ?? spellings.get(spellingKey(text)));
  });
}

/** Case tells flags and single letters apart (-O and -o, m and M), but not words. */
function spellingKey(text: string): string {
  return text.length < 2 || text.startsWith('-') ? text : text.toLowerCase();
}
