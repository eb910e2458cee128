import { InputError } from '../../errors';
import { LIMITS } from '../../limits';
import { itemsAt } from '../../numerics/vectors';
import type { Trace } from '../../study/trace';
import type { Warning } from '../../study/warnings';
import { looksLikeJson } from '../../text/json';
import { counted } from '../../text/quantities';
import { describeLines, quote } from '../../text/wording';
import { findDecimalMarks } from '../cells/decimal-marks';
import { positionsByKey } from '../cells/grouping';
import { isMissing } from '../cells/numbers';
import { cellText, numberRepeats } from '../cells/text';
import { parseQuantity, rescale } from '../cells/units';
import { openSheet, type SheetStream, summaryColumn } from '../csv/sheet';
import { assignRoles, type ColumnRoles, isValueColumn, type SampledColumn } from './csv-roles';
import type { TraceFile, TraceFormat } from './format';
import { checkReadings, SeriesSet } from './series';
import { takeRows } from './timeline';
import { readTimes } from './times';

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
  const { columns, warnings } = sampleColumns(sheet);
  const roles = assignRoles(columns);
  const body = readBody(sheet, roles, fileName, warnings);
  const t = timesOf(body, roles, warnings);
  const timed = [...t.keys()].filter((row) => !Number.isNaN(t[row]));
  if (timed.length < t.length) {
    const lines = body.lines.filter((_, row) => Number.isNaN(t[row]));
    const message = `Left out ${counted(lines.length, 'row')} without a readable time: ${describeLines(lines)}.`;
    warnings.push({ kind: 'rows-left-out', message });
  }
  const names = numberRepeats(roles.readings.map(({ name, index }) => name || `column${index + 1}`));
  const whole = {
    name: '',
    t,
    columns: names.map((name, at) => ({ name, values: Float64Array.from(body.readings[at]) })),
  };
  if (roles.keys.length > 0) return pivot(whole, timed, body, roles, fileName).toFile(warnings);
  if (roles.hosts.length > 0) return { traces: splitByHost(whole, timed, body, roles, fileName), warnings };
  return { traces: [timed.length < t.length ? takeRows(whole, timed) : whole], warnings };
}

function sampleColumns({ header, rows, delimiter }: SheetStream): { columns: SampledColumn[]; warnings: Warning[] } {
  const data = rows.slice(0, rows.findLastIndex((row) => summaryColumn(row) < 0) + 1 || rows.length);
  const cells = header.map((_, index) => data.map((row) => row.cells[index].trim()));
  const { marks, warnings } = findDecimalMarks(cells, delimiter);
  return { columns: header.map((name, index) => ({ index, name, mark: marks[index], cells: cells[index] })), warnings };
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
  return columns.length === 1
    ? cellText(cells[columns[0].index])
    : columns.map(({ index }) => cellText(cells[index])).join(' ');
}

function timesOf(
  { lines, times }: Body,
  { time: [clock], unreadClock }: ColumnRoles,
  warnings: Warning[],
): Float64Array {
  if (unreadClock) {
    const message = `Cannot read ${quote(unreadClock.cells[0])} as a time, so rows are numbered. Prefer 2024-01-31 23:59:59.`;
    warnings.push({ kind: 'unknown-clock', message });
  }
  if (!clock) return Float64Array.from(lines.keys());
  const read = readTimes(times, clock.name, clock.mark);
  warnings.push(...read.warnings);
  return read.seconds;
}

function splitByHost(
  whole: Trace,
  rows: readonly number[],
  { hosts }: Body,
  { time }: ColumnRoles,
  fileName: string,
): Trace[] {
  const groups = positionsByKey(rows.map((row) => hosts[row]));
  if (groups.size > LIMITS.columns) {
    throw new InputError(`${fileName} has more than ${LIMITS.columns} hosts, which is the limit. Export fewer.`);
  }
  return [...groups].map(([name, positions]) => {
    const trace = takeRows(whole, itemsAt(rows, positions));
    return { ...trace, name, t: time.length > 0 ? trace.t : Float64Array.from(positions.keys()) };
  });
}

function pivot(
  whole: Trace,
  rows: readonly number[],
  { hosts, keys }: Body,
  roles: ColumnRoles,
  fileName: string,
): SeriesSet {
  const series = new SeriesSet(fileName);
  for (const [at, { name, values }] of whole.columns.entries()) {
    const suffix = isValueColumn(roles.readings[at]) ? '' : `.${name}`;
    for (const row of rows) series.add(hosts[row] ?? '', keys[row] + suffix, whole.t[row], values[row]);
  }
  return series;
}
