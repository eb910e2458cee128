import { InputError } from '../errors';
import { LIMITS } from '../limits';
import { median } from '../numerics/statistics';
import { itemsAt } from '../numerics/vectors';
import { pointKey } from '../space/box';
import { type Dimension, INACTIVE, levelCount, type Value, valueAt } from '../space/dimension';
import { Space, type SpaceDefinition } from '../space/space';
import type { Measurement, Sample } from '../study/sample';
import { defaultDirection, type Metric } from '../study/study';
import type { Warning } from '../study/warnings';
import { looksLikeJson } from '../text/json';
import { counted } from '../text/quantities';
import { describeLines, quote } from '../text/wording';
import { countEach, positionsByKey } from './cells/grouping';
import { toIdentifier } from './cells/text';
import { readSheet } from './csv/sheet';
import { typedValues, verbatimValues } from './tables/dimension-values';
import { type DimensionColumn, dimensionOf, explainBlanks } from './tables/dimensions';
import { hyperfineCsvLayout, hyperfineJsonLayout } from './tables/hyperfine-layout';
import { numbersIn, type PlaceOf, type RowOutcome, type TableLayout, type TableRequest } from './tables/layout';
import { plainLayout } from './tables/plain-layout';
import { parseFailureCell, samplesLayout } from './tables/samples-csv';

/** Measurements that the user already has. */
export interface Table {
  /** Its points are the table's configurations, in the order of `samples`. */
  readonly space: SpaceDefinition;
  readonly metrics: readonly Metric[];
  /** One for each configuration, in order of first appearance. Rows that repeat one are its repeats. */
  readonly samples: readonly Sample[];
  readonly warnings: readonly Warning[];
}

export interface TableOptions {
  /** Column names. By default the last column; all of them in samples.csv; `wall_s` in hyperfine's exports. */
  readonly metrics?: readonly string[];
}

export function parseTable(text: string, fileName: string, { metrics: wanted = [] }: TableOptions = {}): Table {
  const layout = layoutOf(text, { fileName, metrics: wanted });
  const { lines, outcomes, isVerbatim } = layout;
  const warnings = [...layout.warnings];
  const placeOf: PlaceOf = (row) => `${fileName}:${lines[row]}`;
  checkNames(layout, fileName);
  const metrics = layout.metrics.map(
    (column): MeasuredColumn => ({ ...column, name: toIdentifier(column.name), ...numbersIn(column, placeOf) }),
  );
  const read = layout.dimensions.map((column) => ({
    name: toIdentifier(column.name),
    values: isVerbatim ? verbatimValues(column) : typedValues(column, placeOf, warnings),
  }));
  const filled = read.filter(({ values }) => values.some((value) => value !== undefined));
  const { columns, incompleteRows } = explainBlanks(filled, lines, isVerbatim, warnings);
  const rows = measuredRows(layout, metrics, warnings).filter((row) => !incompleteRows.has(row));
  if (columns.length === 0) throw new InputError(`${fileName} needs a column of settings beside its metric.`);
  if (rows.length === 0) {
    throw new InputError([`${fileName} has no complete row.`, ...warnings.map(({ message }) => message)]);
  }
  const dimensions = columns.map((column) => dimensionOf(column, rows));
  const rowPoints = pointsOf(columns, dimensions, rows);
  const groups = [...positionsByKey(rowPoints.map(pointKey)).values()];
  const definition = { dimensions, constraints: [], points: groups.map(([first]) => rowPoints[first]) };
  const space = new Space(definition);
  const samples = groups.map(
    (group): Sample => ({
      configuration: space.configurationAt(rowPoints[group[0]]),
      purpose: 'explore',
      round: 0,
      ...measurementOf(itemsAt(rows, group), metrics, outcomes),
    }),
  );
  return {
    space: definition,
    metrics: metrics.map(({ name }) => ({ name, better: defaultDirection(name) })),
    samples,
    warnings,
  };
}

function layoutOf(text: string, request: TableRequest): TableLayout {
  if (looksLikeJson(text)) return hyperfineJsonLayout(text, request);
  const sheet = readSheet(text, request.fileName);
  if (sheet.header.every((name) => name === '')) {
    throw new InputError(`${request.fileName} has no header. Add a first row that names the columns.`);
  }
  if (sheet.rows.length === 0) throw new InputError(`${request.fileName} has a header, but no rows.`);
  return samplesLayout(sheet, request) ?? hyperfineCsvLayout(sheet, request) ?? plainLayout(sheet, request);
}

function checkNames({ dimensions, metrics }: TableLayout, fileName: string): void {
  if (dimensions.length > LIMITS.dimensions) {
    throw new InputError(`${fileName} has ${dimensions.length} dimensions, and the limit is ${LIMITS.dimensions}.`);
  }
  for (const [name, count] of countEach([...dimensions, ...metrics].map((column) => toIdentifier(column.name)))) {
    if (count > 1) throw new InputError(`${fileName} has ${count} columns named ${quote(name)}. Rename all but one.`);
  }
}

/** The rows that have every metric, or a status that says why not. */
function measuredRows(
  { lines, outcomes }: TableLayout,
  metrics: readonly MeasuredColumn[],
  warnings: Warning[],
): number[] {
  const rows = [...lines.keys()];
  const lacks = ({ values }: MeasuredColumn, row: number): boolean => isOk(outcomes, row) && values[row] === undefined;
  for (const metric of metrics) {
    const blank = rows.filter((row) => lacks(metric, row)).map((row) => lines[row]);
    if (blank.length === 0) continue;
    const message = `Left out ${counted(blank.length, 'row')} where ${quote(metric.name)} is blank or not available`;
    warnings.push({ kind: 'blank-metrics', message: `${message}: ${describeLines(blank)}.` });
  }
  return rows.filter((row) => !metrics.some((metric) => lacks(metric, row)));
}

function pointsOf(
  columns: readonly DimensionColumn[],
  dimensions: readonly Dimension[],
  rows: readonly number[],
): number[][] {
  const levels = dimensions.map(
    (dimension) =>
      new Map<Value | undefined, number>(
        Array.from({ length: levelCount(dimension) }, (_, level) => [valueAt(dimension, level), level]),
      ),
  );
  return rows.map((row) => columns.map(({ values }, axis) => levels[axis].get(values[row]) ?? INACTIVE));
}

interface MeasuredColumn {
  readonly name: string;
  readonly values: readonly (number | undefined)[];
  readonly repeats?: readonly (readonly number[])[];
}

/** What the rows of one configuration measured together. It failed only if none of them is `ok`. */
function measurementOf(
  rows: readonly number[],
  metrics: readonly MeasuredColumn[],
  outcomes: readonly RowOutcome[] | undefined,
): Measurement {
  const measured = rows.filter((row) => isOk(outcomes, row));
  if (outcomes && measured.length === 0) {
    const { failure, ...outcome } = outcomes[rows[rows.length - 1]];
    return { ...outcome, metrics: {}, repeats: {}, failure: failure ? parseFailureCell(failure) : undefined };
  }
  const repeats = metrics.map((metric) => [metric.name, measured.flatMap((row) => runsAt(metric, row))] as const);
  return {
    status: 'ok',
    metrics: Object.fromEntries(repeats.map(([name, runs]) => [name, median(runs)])),
    repeats: Object.fromEntries(repeats),
    deployedSeconds: outcomes?.[measured[0]].deployedSeconds,
  };
}

function isOk(outcomes: readonly RowOutcome[] | undefined, row: number): boolean {
  return !outcomes || outcomes[row].status === 'ok';
}

/** The kept repeats, unless someone has since changed the value that they gave. */
function runsAt({ values, repeats }: MeasuredColumn, row: number): readonly number[] {
  const value = values[row] ?? Number.NaN;
  const kept = repeats?.[row] ?? [];
  return Math.abs(median(kept) - value) <= 1e-9 * Math.abs(value) ? kept : [value];
}
