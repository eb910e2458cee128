import { InputError } from '../errors';
import { LIMITS } from '../limits';
import { itemsAt } from '../numerics/vectors';
import { pointKey } from '../space/box';
import { INACTIVE } from '../space/dimension';
import { Space, type SpaceDefinition } from '../space/space';
import type { Sample } from '../study/sample';
import { defaultDirection, type Metric } from '../study/study';
import type { Warning } from '../study/warnings';
import { looksLikeJson } from '../text/json';
import { directionOfUnit } from '../text/units';
import { listed, quote } from '../text/wording';
import { positionsByKey } from './cells/grouping';
import { namesOf, pick } from './cells/names';
import { toIdentifier, wordsOf } from './cells/text';
import { isJsonLines } from './csv/json-lines';
import { isFilled, rowsLeftOut } from './csv/rows';
import { readSheet, type TextColumn } from './csv/sheet';
import { typedValues, verbatimValues } from './tables/dimension-values';
import { dimensionOf, explainBlanks } from './tables/dimensions';
import { hyperfineJsonLayout, hyperfineLayout } from './tables/hyperfine-layout';
import type { PlaceOf, TableLayout, TableOptions, TableRequest } from './tables/layout';
import { isOk, measuredIn, measurementOf } from './tables/layout';
import { plainLayout } from './tables/plain-layout';
import { samplesLayout } from './tables/samples-csv';

/** Measurements that the user already has. */
export interface Table {
  /** Its points are the table's configurations, in the order of `samples`. */
  readonly space: SpaceDefinition;
  readonly metrics: readonly Metric[];
  /** One for each configuration, in order of first appearance. Rows that repeat one are its repeats. */
  readonly samples: readonly Sample[];
  readonly warnings: readonly Warning[];
}

export function parseTable(text: string, fileName: string, options: TableOptions = {}): Table {
  const { metrics: wanted = [], dimensions: named = [], ignore = [] } = options;
  const request = { fileName, metrics: wanted, dimensions: named, ignore };
  const layout = layoutOf(text, request);
  if (!layout) throw new InputError(`${fileName} has a header, but no rows.`);
  const { lines, isVerbatim } = layout;
  const warnings = [...layout.warnings];
  const placeOf: PlaceOf = (row) => `${fileName}:${lines[row]}`;
  const settings = chooseSettings(layout, request, warnings);
  const names = identifiersOf([...settings, ...layout.metrics], fileName, warnings);
  const metrics = layout.metrics.map((column, at) => ({
    ...measuredIn(column, layout, placeOf),
    name: names[settings.length + at],
  }));
  const read = settings.map((column, at) => ({
    name: names[at],
    ...(isVerbatim ? { values: verbatimValues(column) } : typedValues(column, placeOf, warnings)),
  }));
  const filled = read.filter(({ values }) => values.some((value) => value !== undefined));
  const { columns, incompleteRows } = explainBlanks(filled, lines, isVerbatim, warnings);
  for (const { name, values } of metrics) {
    const blank = [...lines.keys()].filter((row) => isOk(layout, row) && values[row] === undefined);
    for (const row of blank) incompleteRows.add(row);
    const why = `where ${quote(name)} is blank or not available`;
    warnings.push(...rowsLeftOut(itemsAt(lines, blank), why, 'blank-metrics'));
  }
  const rows = [...lines.keys()].filter((row) => !incompleteRows.has(row));
  if (columns.length === 0 || rows.length === 0) {
    const lack = columns.length === 0 ? 'needs a column of settings beside its metric' : 'has no complete row';
    throw new InputError([`${fileName} ${lack}.`, ...warnings.map(({ message }) => message)]);
  }
  const dimensions = columns.map((column) => dimensionOf(column, rows));
  const levels = dimensions.map(({ values }) => new Map<unknown, number>(values.map((value, level) => [value, level])));
  const rowPoints = rows.map((row) => columns.map(({ values }, axis) => levels[axis].get(values[row]) ?? INACTIVE));
  const groups = [...positionsByKey(rowPoints.map(pointKey)).values()];
  const definition = { dimensions, constraints: [], points: groups.map(([first]) => rowPoints[first]) };
  const space = new Space(definition);
  return {
    space: definition,
    metrics: metrics.map(({ name, unit }) => ({
      name,
      better: evidentDirection({ name, unit }) ?? 'lower',
      ...(unit && { unit }),
    })),
    samples: groups.map((group) => ({
      configuration: space.configurationAt(rowPoints[group[0]]),
      ...measurementOf(itemsAt(rows, group), metrics, layout),
      purpose: 'explore',
      round: 0,
    })),
    warnings,
  };
}

/** Undefined for a header with no rows. */
export function layoutOf(text: string, request: TableRequest): TableLayout | undefined {
  if (looksLikeJson(text) && !isJsonLines(text)) return hyperfineJsonLayout(text, request);
  const sheet = readSheet(text, request.fileName);
  if (sheet.header.every((name) => name === '')) {
    throw new InputError(`${request.fileName} has no header. Add a first row that names the columns.`);
  }
  if (sheet.rows.length === 0) return undefined;
  return samplesLayout(sheet, request) ?? hyperfineLayout(sheet, request) ?? plainLayout(sheet, request);
}

const COST =
  / (\w*time|latency|duration|elapsed|seconds|errors?|loss|cost|p\d\d+|memory|rss|energy) |(?<!per) [mun]?s $/;

/** Which way is better, by the metric's unit or its name. Undefined when neither says. */
export function evidentDirection({ name, unit }: Pick<Metric, 'name' | 'unit'>): Metric['better'] | undefined {
  const byUnit = directionOfUnit(unit ?? '');
  if (defaultDirection(name) === 'higher') return byUnit ?? 'higher';
  return COST.test(wordsOf(name)) ? 'lower' : byUnit;
}

/** The options settle what they name, and the layout's doubts the rest. */
function chooseSettings({ settings, doubts }: TableLayout, request: TableRequest, warnings: Warning[]): TextColumn[] {
  const lack = `${request.fileName} has, beside its metrics, no column`;
  const [named, ignored] = [request.dimensions, request.ignore].map((patterns) => pick(settings, patterns, lack));
  const reasons = settings.map((column) => {
    if (ignored.includes(column)) return '--ignore says so';
    if (!column.cells.some(isFilled)) return 'empty';
    if (named.includes(column)) return undefined;
    return doubts?.get(column) ?? (named.length > 0 ? '--dimensions says so' : undefined);
  });
  const doubted = new Set<unknown>(doubts?.values());
  for (const [reason, positions] of positionsByKey(reasons)) {
    const names = namesOf(itemsAt(settings, positions)).map((name) => (name ? quote(name) : 'an unnamed column'));
    const message = `Left out ${listed(names)}: ${reason}${doubted.has(reason) ? ' (to keep, give --dimensions)' : ''}.`;
    if (reason) warnings.push({ kind: 'column-left-out', message });
  }
  const chosen = settings.filter((_, at) => !reasons[at]);
  if (chosen.length <= LIMITS.dimensions) return chosen;
  throw new InputError(`${request.fileName} has ${chosen.length} dimensions, and the limit is ${LIMITS.dimensions}.`);
}

/** Names that expressions can use. Where "A" and "A-" would both be A, the second is A_. */
function identifiersOf(columns: readonly TextColumn[], fileName: string, warnings: Warning[]): string[] {
  const written = namesOf(columns);
  const taken = new Set(written);
  for (const [name, { length }] of positionsByKey(written)) {
    if (length > 1) throw new InputError(`${fileName} has ${length} columns named ${quote(name)}. Rename all but one.`);
  }
  return columns.map(({ name, alias, isMarked }) => {
    let identifier = toIdentifier((isMarked && alias) || name);
    if (identifier !== name && taken.has(identifier)) {
      while (taken.has(identifier)) identifier += '_';
      const message = `Column ${quote(name)} is called ${identifier}, to keep names apart.`;
      warnings.push({ kind: 'renamed', message });
    }
    taken.add(identifier);
    return identifier;
  });
}
