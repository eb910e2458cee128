import { InputError } from '../../errors';
import { LIMITS } from '../../limits';
import { itemsAt } from '../../numerics/vectors';
import type { Warning } from '../../study/warnings';
import { looksLikeJson } from '../../text/json';
import { parseUnit, rescale } from '../../text/units';
import { describeLines, listed, quote } from '../../text/wording';
import { positionsByKey } from '../cells/grouping';
import { pick } from '../cells/names';
import { isMissing, parseQuantity } from '../cells/numbers';
import { cellText, looseName, numberRepeats } from '../cells/text';
import { isJsonLines } from '../csv/json-lines';
import { rowsLeftOut, type SheetRow } from '../csv/rows';
import { columnsOf, openSheet, type SheetStream, summaryColumn, type TextColumn } from '../csv/sheet';
import { assignRoles, type ColumnRoles, isValueColumn } from './column-roles';
import type { TraceFile, TraceFormat, TraceOptions } from './format';
import { checkReadings, SeriesSet } from './series';
import { readTimes } from './times';

const BASE_UNITS: Readonly<Record<string, string>> = { B: 'bytes', time: 'seconds' };

/** Delimited text, wide or long, Grafana's exports included. */
export const csv: TraceFormat = { name: 'CSV', recognises: (head) => !looksLikeJson(head), read };

export const jsonLines: TraceFormat = { name: 'JSON Lines', recognises: isJsonLines, read };

function read(text: string, fileName: string, { by = [] }: TraceOptions): TraceFile {
  const sheet = openSheet(text, fileName, LIMITS.traceRows);
  if (sheet.rows.length === 0) throw new InputError(`${fileName} has a header, but no rows.`);
  const rows = sheet.rows.slice(0, sheet.rows.findLastIndex((row) => summaryColumn(row) < 0) + 1 || undefined);
  const trimmed = (row: SheetRow): SheetRow => ({ ...row, cells: row.cells.map((cell) => cell.trim()) });
  const { columns, warnings } = columnsOf({ ...sheet, rows: rows.map(trimmed) });
  const roles = assignRoles(columns, pick(columns, by, `${fileName} has no column`));
  const { lines, stamps, readings, groups } = readBody(sheet, roles, fileName, warnings);
  const [clock] = roles.time;
  const times = clock && readTimes(stamps, clock.name, clock.mark);
  const t = times?.seconds ?? new Float64Array(lines.length);
  const isTimed = (row: number): boolean => !Number.isNaN(t[row]);
  const untimed = lines.filter((_, row) => !isTimed(row));
  warnings.push(...(times?.warnings ?? []), ...rowsLeftOut(untimed, 'without a readable time'), ...roles.warnings);
  const spellings = [...new Set(groups.map(({ host, key }) => `${host} ${key}`.trim()))];
  const twins = [...positionsByKey(spellings.map(looseName)).values()].find(({ length }) => length > 1) ?? [];
  const message = `${listed(itemsAt(spellings, twins).map(quote))} are read as different sources. If one is a slip, correct it.`;
  if (twins.length > 0) warnings.push({ kind: 'likely-slip', message });
  const { countsRows } = roles;
  const names = numberRepeats(roles.readings.map(nameOf));
  if (roles.keys.length === 0) {
    const traces = groups.map(({ host, rows }) => {
      const timed = rows.filter(isTimed);
      const take = (values: ArrayLike<number>): Float64Array => new Float64Array(itemsAt(values, timed));
      const columns = names.map((name, at) => ({ name, values: take(readings[at]) }));
      return { name: host, t: clock ? take(t) : Float64Array.from(timed.keys()), columns };
    });
    return { traces, warnings, remarks: remarksOn(roles), countsRows };
  }
  const series = new SeriesSet(fileName);
  for (const [at, name] of names.entries()) {
    for (const { host, key, rows } of groups) {
      const whole = isValueColumn(roles.readings[at]) ? key : `${key}.${name}`;
      for (const row of rows.filter(isTimed)) series.add(host, whole, t[row], readings[at][row]);
    }
  }
  const file = series.toFile(warnings);
  return { ...file, remarks: [...remarksOn(roles), ...(file.remarks ?? [])], countsRows };
}

/** Whether its cells have units that change their value, as MiB does and % does not. */
function isScaled({ cells, mark }: TextColumn): boolean {
  return cells.some((cell) => (parseQuantity(cell, mark)?.unit?.size ?? 1) !== 1);
}

function nameOf({ name, index }: TextColumn): string {
  return name || `column${index + 1}`;
}

function remarksOn({ time, hosts, keys, readings, spare }: ColumnRoles): string[] {
  const say = (columns: readonly TextColumn[], start: string): string[] =>
    columns.length > 0 ? [`${start} ${listed(columns.map(nameOf).map(quote))}.`] : [];
  return [
    ...say(time, 'The clock is'),
    ...say(hosts, 'There is a trace for each'),
    ...say(keys, 'The series are named by'),
    ...say(readings.filter(isScaled), 'Converted to seconds, bytes or plain numbers:'),
    ...say(spare, 'Left out as text, labels or other clocks:'),
  ];
}

/** A sheet's body, column by column, and the rows that each series of each host has. */
interface Body {
  readonly lines: number[];
  readonly stamps: string[];
  readonly readings: number[][];
  readonly groups: { host: string; key: string; rows: number[] }[];
}

function readBody(sheet: SheetStream, roles: ColumnRoles, fileName: string, warnings: Warning[]): Body {
  const body: Body = { lines: [], stamps: [], readings: roles.readings.map(() => []), groups: [] };
  const neverWords = new Set([...roles.time, ...roles.readings].map(({ index }) => index));
  const strays = roles.readings.map(({ name }) => ({ name, example: '', lines: [] as number[] }));
  // Among cells with units, a bare number is in the unit of the column's name.
  const named = roles.readings.map((column) => (isScaled(column) ? parseUnit(column.units?.[0] ?? '') : undefined));
  const summaries: number[] = [];
  const places = new Map<string, number>();
  const aboutRows = sheet.eachRow((row) => {
    const { line, cells } = row;
    if (neverWords.has(summaryColumn(row))) return void summaries.push(line);
    const host = joined(cells, roles.hosts);
    const key = joined(cells, roles.keys);
    const id = `${host}\n${key}`;
    if (!places.has(id)) places.set(id, body.groups.push({ host, key, rows: [] }) - 1);
    body.groups[places.get(id) as number].rows.push(body.lines.length);
    checkReadings(body.lines.push(line) * roles.readings.length, fileName, places.size);
    body.stamps.push(joined(cells, roles.time));
    const rowUnit = roles.unit && parseUnit(cells[roles.unit.index].trim());
    roles.readings.forEach((column, at) => {
      const cell = cells[column.index].trim();
      const quantity = parseQuantity(cell, column.mark);
      const size = (quantity?.unit ?? rowUnit ?? named[at])?.size ?? 1;
      body.readings[at].push(quantity ? rescale(quantity.value, size) : Number.NaN);
      if (quantity || isMissing(cell)) return;
      strays[at].example ||= cell;
      strays[at].lines.push(line);
    });
  });
  warnings.push(...aboutRows, ...rowsLeftOut(summaries, 'of summary'));
  for (const [at, { name, example, lines }] of strays.entries()) {
    const { symbol, family = '', size = 1 } = named[at] ?? {};
    const shown = `Column ${quote(name)} is shown in ${BASE_UNITS[family] ?? family.replace('time', 's')}, and not in ${symbol}.`;
    if (size !== 1) warnings.push({ kind: 'unit', message: shown });
    const message = `Column ${quote(name)} has text among its numbers, such as ${quote(example)}, taken as missing`;
    if (example) warnings.push({ kind: 'stray-text', message: `${message}: ${describeLines(lines)}.` });
  }
  return body;
}

function joined(cells: readonly string[], columns: readonly TextColumn[]): string {
  return columns.reduce((text, { index }, at) => (at > 0 ? `${text} ` : '') + cellText(cells[index]), '');
}
