import { InputError } from '../../errors';
import type { Warning } from '../../study/warnings';
import { isDecimal } from '../../text/quantities';
import { parseUnit } from '../../text/units';
import { listed, quote } from '../../text/wording';
import { countEach } from '../cells/grouping';
import { namesOf, without } from '../cells/names';
import { isMissing, parseQuantity } from '../cells/numbers';
import { looseName, wordsOf } from '../cells/text';
import { isFilled } from '../csv/rows';
import type { TextColumn } from '../csv/sheet';
import { requestedMetrics, type TableLayout, type TableRequest } from './layout';

/** How exports mark their settings. Optuna's `params_` counts only beside its `value`, since people write it too. */
const SETTING_MARK = /^((params?|parameters|config)(\.|\/|: ?)|params_)(?=.)/i;
const OBJECTIVE = /^(value|score|result)$|^values?_./i;
const SPREAD = / (std|stddev|stdev|sd|sem|variance|ci\d*|cv|rank|(score|mean|std) err(or)?) |^ (min|max) $/;
const RESULT =
  / (\w*time|latency|duration|elapsed|seconds|throughput|[tqr]ps|i?ops|speedup|score|accuracy|loss|errors?|mean|avg|median|p\d\d+|peak|rss|used|usage|util\w*|energy|cost) /;
const FEWEST_ROWS = { toJudge: 6, toDoubt: 3 };

/** Which of a plain table's columns are metrics, and which of the rest seem not to be settings. */
export function guessRoles(
  written: readonly TextColumn[],
  annex: readonly TextColumn[],
  request: TableRequest,
  warnings: Warning[],
): Pick<TableLayout, 'settings' | 'doubts' | 'metrics'> {
  const hasValue = written.some(({ name }) => /^values?(_|$)/.test(name));
  const columns = written.map((column) => {
    const isMarked = SETTING_MARK.test(column.name) && (hasValue || !column.name.startsWith('params_'));
    return isMarked ? { ...column, alias: column.name.replace(SETTING_MARK, ''), isMarked } : column;
  });
  const doubts = new Map<TextColumn, string>();
  const doubt = (some: readonly TextColumn[], reason: string): void => {
    for (const column of some) if (!column.isMarked && !doubts.has(column)) doubts.set(column, reason);
  };
  const named = requestedMetrics(columns, request);
  const unitColumns = without(columns, request.dimensions).filter(holdsUnits);
  const open = without(columns, request.ignore).filter((column) => !named?.includes(column));
  doubt(unitColumns, 'taken as the unit of other numbers');
  doubt([...open.filter(isBookkeeping), ...annex], 'taken as row numbers, times or notes');
  const useful = open.filter((column) => !doubts.has(column));
  const metrics = named ?? defaultMetrics(without(useful, request.dimensions), request.fileName, warnings);
  const others = useful.filter((column) => !metrics.includes(column));
  const offsetOf = ({ index }: TextColumn): number => index - metrics[0].index;
  const marked = others.filter(({ isMarked }) => isMarked);
  if (marked.length > 0) {
    // JMH leaves its benchmark's name unmarked, so such a column counts if it stands first, or completes a grid.
    const isExtra = (column: TextColumn): boolean => {
      if (OBJECTIVE.test(column.name) || RESULT.test(wordsOf(column.name)) || varies(column)) return true;
      return varietyOf(column) === 1 || (offsetOf(column) > 0 && !isGrid([...marked, column]));
    };
    doubt(others.filter(isExtra), 'not among the settings that the file marks');
  } else {
    const { measured, suspects } = otherMeasurements(others, offsetOf, columns.indexOf(metrics[0]) > 0);
    doubt(measured, 'taken as measured, for --metric to model');
    const message = `Read as settings, though they change on nearly every row as results do: ${listed(namesOf(suspects).map(quote))}. If they were measured, give --ignore; if they were set, --dimensions.`;
    if (suspects.length > 0 && request.dimensions.length === 0) warnings.push({ kind: 'dimension-guessed', message });
  }
  const withUnits = (column: TextColumn): TextColumn => {
    const units = unitColumns.find((each) => numbersOf(each, columns, metrics).includes(column));
    return units && !doubts.has(column) ? { ...column, units: units.cells.map((cell) => cell.trim()) } : column;
  };
  const settings = columns.filter((column) => !metrics.includes(column)).map(withUnits);
  return { settings, doubts, metrics: metrics.map(withUnits) };
}

/** An export's own objectives, or else the last column of numbers that is not empty or the spread of a result. */
function defaultMetrics(columns: readonly TextColumn[], fileName: string, warnings: Warning[]): TextColumn[] {
  const numeric = columns.filter((column) => !column.isMarked && isNumeric(column));
  const objectives = numeric.filter(({ name }) => OBJECTIVE.test(name));
  if (objectives.length > 0 && columns.some(({ isMarked }) => isMarked)) return objectives;
  const isMinor = ({ name, cells }: TextColumn): boolean => SPREAD.test(wordsOf(name)) || !cells.some(isFilled);
  const results = numeric.filter((column) => isNamedResult(column) && !isMinor(column));
  const metric = (numeric.slice(-1).some(isMinor) && results.at(-1)) || numeric.at(-1);
  if (!metric) throw new InputError(`${fileName} has no column of numbers to be the metric.`);
  const repeats = varietyOf(metric) <= metric.cells.filter(isFilled).length / 2;
  const likelier =
    (!results.includes(metric) && results.find((column) => repeats || varietyOf(column) >= varietyOf(metric))) ||
    (repeats && columns.find((column) => varies(column)));
  const doubt = [
    likelier && `${quote(likelier.name)} looks more like one`,
    isDecimal(metric.name) && 'a number for a name suggests a matrix, which needs a row for each cell',
    metric !== columns.at(-1) && 'it is not the last column',
  ].find(Boolean);
  const message = `${quote(metric.name)} is taken as the metric, though ${doubt}. Choose with --metric.`;
  if (doubt) warnings.push({ kind: 'metric-guessed', message });
  return [metric];
}

/**
 * Numeric columns that were measured rather than set. A random search changes its settings on every row too, so each
 * needs two signs: it changes on most rows, is named like a result, stands with the metric, or adds nothing to a grid.
 */
function otherMeasurements(
  columns: readonly TextColumn[],
  offsetOf: (column: TextColumn) => number,
  areSettingsFirst: boolean,
): { measured: TextColumn[]; suspects: TextColumn[] } {
  const [varying, named] = [columns.filter((column) => varies(column)), columns.filter(isNamedResult)];
  const plain = columns.filter((column) => !varying.includes(column) && !named.includes(column));
  const hasGrid = isGrid(plain);
  // A setting such as `ramp_time` is crossed with the others, as no result is.
  const isResult = (column: TextColumn): boolean =>
    named.includes(column) && (varying.includes(column) || (hasGrid && !isGrid([...plain, column])));
  const isBeside = (column: TextColumn): boolean =>
    !plain.some((each) => offsetOf(each) / offsetOf(column) > 0 && offsetOf(each) / offsetOf(column) < 1);
  const measured = columns.filter((column) => {
    if (isResult(column) && (hasGrid || isBeside(column))) return true;
    if (!varying.includes(column)) return false;
    return (areSettingsFirst && offsetOf(column) > 0) || (hasGrid && hasFractions(column));
  });
  const kept = columns.filter((column) => !measured.includes(column));
  if (kept.length === 0) return { measured: measured.slice(1), suspects: [] };
  // In a random search, the settings that change on every row stand anywhere, or are all there is.
  const areApart = plain.length > 0 && varying.every(isBeside);
  const isSuspect = (column: TextColumn): boolean => {
    if (!varies(column, FEWEST_ROWS.toDoubt)) return false;
    if (!hasFractions(column)) return areApart && varying.includes(column);
    return named.includes(column) || (isBeside(column) && !kept.every(hasFractions));
  };
  return { measured, suspects: kept.filter(isSuspect) };
}

function holdsUnits({ name, cells }: TextColumn): boolean {
  return / units? $/.test(wordsOf(name)) && cells.some((cell) => parseUnit(cell.trim()));
}

/** `time_unit` is that of the columns named time. A bare `unit` is the metrics', unless it follows a setting's numbers. */
function numbersOf(units: TextColumn, columns: readonly TextColumn[], metrics: readonly TextColumn[]): TextColumn[] {
  const stem = wordsOf(units.name).replace(/units? $/, '');
  const namesakes = columns.filter((column) => stem !== ' ' && column !== units && wordsOf(column.name).includes(stem));
  if (namesakes.length > 0) return namesakes;
  const before = columns.slice(0, columns.indexOf(units));
  const isOfMetrics = metrics.some((metric) => before.includes(metric) || OBJECTIVE.test(metric.name));
  return isOfMetrics || !before.slice(-1).some(isNumeric) ? [...metrics] : before.slice(-1);
}

const REMARKS = /^(notes?|comments?|remarks?|description|date|datetime|timestamp)$/;
const COUNTERS = /^(|(run|trial|row|experiment)?(id|no|number|index)?|rep|repeat|repetition|unnamed0)$/;

/** Remarks, times, and the numbers of rows and runs. As dimensions they would make every repeat a new configuration. */
function isBookkeeping({ name, cells }: TextColumn): boolean {
  const loose = looseName(name);
  if (name === '' || REMARKS.test(loose) || /^\s*\d+[-/.]\d+[-/.]\d+[T ]\d\d?:\d\d/.test(cells[0] ?? '')) return true;
  if (!COUNTERS.test(loose)) return false;
  const values = [...new Set(cells.map((cell) => cell.trim()))];
  const countsUp = values.every((value) => /^\d+$/.test(value) && Number(value) <= values.length);
  return countsUp || (values.length === cells.length && /id$|^(trial|row)/.test(loose));
}

function isNumeric({ cells, mark }: TextColumn): boolean {
  return cells.some((cell) => parseQuantity(cell, mark)) || cells.every((cell) => isMissing(cell.trim()));
}

/** A bound, such as `max_time`, is a setting. */
function isNamedResult(column: TextColumn): boolean {
  const words = wordsOf(column.name);
  const isBound = / (limit|target|budget) |^ (min|max) (?!latency|rss)./.test(words);
  return (RESULT.test(words) || SPREAD.test(words)) && !isBound && isNumeric(column);
}

function varietyOf({ cells }: TextColumn): number {
  return new Set([...new Set(cells)].filter(isFilled).map((cell) => cell.trim().normalize('NFKC').toLowerCase())).size;
}

function hasFractions({ cells, mark }: TextColumn): boolean {
  return cells.some((cell) => !Number.isInteger(parseQuantity(cell, mark)?.value ?? 0));
}

/** Whether it is numeric, and changes on nearly every row. */
function varies({ cells, mark }: TextColumn, fewestRows = FEWEST_ROWS.toJudge): boolean {
  const filled = cells.filter(isFilled);
  if (filled.length < fewestRows || new Set(filled).size <= 0.75 * filled.length) return false;
  return filled.filter((cell) => parseQuantity(cell, mark)).length > 0.75 * filled.length;
}

/** Nearly every combination occurs, each as often as the next and only a few times. */
function isGrid(columns: readonly TextColumn[]): boolean {
  if (columns.length === 0) return false;
  const keys = columns[0].cells.map((_, row) => JSON.stringify(columns.map(({ cells }) => cells[row].trim())));
  const counts = [...countEach(keys).values()];
  const combinations = columns.reduce((product, { cells }) => product * new Set(cells).size, 1);
  const isEven = counts.every((count) => count === counts[0]);
  return counts.length >= 0.9 * combinations && isEven && counts[0] < counts.length;
}
