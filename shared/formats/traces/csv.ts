import { InputError } from '../../errors';
import { LIMITS } from '../../limits';
import { itemsAt } from '../../numerics/vectors';
import type { Warning } from '../../study/warnings';
import { looksLikeJson } from '../../text/json';
import { rescale } from '../../text/units';
import { describeLines, listed, quote } from '../../text/wording';
import { positionsByKey } from '../cells/grouping';
import { pick } from '../cells/names';
import { isMissing } from '../cells/numbers';
import { cellText, numberRepeats } from '../cells/text';
import { parseQuantity } from '../cells/units';
import { isJsonLines } from '../csv/json-lines';
import { columnsOf, openSheet, type SheetStream, summaryColumn } from '../csv/sheet';
import { rowsLeftOut } from '../notes';
import { assignRoles, type ColumnRoles, isValueColumn, type SampledColumn } from './column-roles';
import type { TraceFile, TraceFormat, TraceOptions } from './format';
import { checkReadings, SeriesSet } from './series';
import { takeRows, traceOf } from './timeline';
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

export const jsonLines: TraceFormat = { name: 'JSON Lines', recognises: isJsonLines, read };

function read(text: string, fileName: string, { by = [] }: TraceOptions): TraceFile {
  const sheet = openSheet(text, fileName, LIMITS.traceRows);
  if (sheet.rows.length === 0) throw new InputError(`${fileName} has a header, but no rows.`);
  const rows = sheet.rows.slice(0, sheet.rows.findLastIndex((row) => summaryColumn(row) < 0) + 1 || undefined);
  const { columns, warnings } = columnsOf({ ...sheet, rows });
  const sampled = columns.map((column, index) => ({
    ...column,
    index,
    cells: column.cells.map((cell) => cell.trim()),
  }));
  const roles = assignRoles(sampled, pick(sampled, by, `${fileName} has no column`));
  const body = readBody(sheet, roles, fileName, warnings);
  const [clock] = roles.time;
  const times = clock && readTimes(body.times, clock.name, clock.mark);
  const t = times?.seconds ?? Float64Array.from(body.lines.keys());
  const timed = [...t.keys()].filter((row) => !Number.isNaN(t[row]));
  const untimed = body.lines.filter((_, row) => Number.isNaN(t[row]));
  warnings.push(...(times?.warnings ?? []), ...rowsLeftOut(untimed, 'without a readable time'), ...roles.warnings);
  const about = { remarks: remarksOn(roles), countsRows: roles.countsRows };
  const names = numberRepeats(roles.readings.map(({ name, index }) => name || `column${index + 1}`));
  const whole = traceOf(t, names, body.readings);
  if (roles.keys.length > 0) {
    const series = new SeriesSet(fileName);
    for (const [at, { name, values }] of whole.columns.entries()) {
      const suffix = isValueColumn(roles.readings[at]) ? '' : `.${name}`;
      for (const row of timed) series.add(body.hosts[row] ?? '', body.keys[row] + suffix, t[row], values[row]);
    }
    return { ...series.toFile(warnings), ...about };
  }
  if (roles.hosts.length === 0) return { traces: [takeRows(whole, timed)], warnings, ...about };
  const byHost = positionsByKey(itemsAt(body.hosts, timed));
  if (byHost.size > LIMITS.columns) {
    throw new InputError(`${fileName} has more than ${LIMITS.columns} hosts, which is the limit. Export fewer.`);
  }
  const traces = [...byHost].map(([name, positions]) => {
    const trace = takeRows(whole, itemsAt(timed, positions));
    return { ...trace, name, t: clock ? trace.t : Float64Array.from(positions.keys()) };
  });
  return { traces, warnings, ...about };
}

function remarksOn({ time, hosts, keys, spare }: ColumnRoles): string[] {
  const say = (columns: readonly SampledColumn[], start: string): string[] =>
    columns.length > 0
      ? [`${start} ${listed(columns.map(({ name, index }) => quote(name || `column${index + 1}`)))}.`]
      : [];
  return [
    ...say(time, 'The clock is'),
    ...say(hosts, 'There is a trace for each'),
    ...say(keys, 'The series are named by'),
    ...say(spare, 'Left out as text, labels or other clocks:'),
  ];
}

function readBody(sheet: SheetStream, roles: ColumnRoles, fileName: string, warnings: Warning[]): Body {
  const body: Body = { lines: [], times: [], hosts: [], keys: [], readings: roles.readings.map(() => []) };
  const neverWords = new Set([...roles.time, ...roles.readings].map(({ index }) => index));
  const strays = roles.readings.map(() => ({ example: '', lines: [] as number[] }));
  const summaries: number[] = [];
  const shared = interner();
  const aboutRows = sheet.eachRow((row) => {
    const { line, cells } = row;
    if (neverWords.has(summaryColumn(row))) return void summaries.push(line);
    checkReadings(body.lines.push(line) * roles.readings.length, fileName);
    if (roles.time.length > 0) body.times.push(joined(cells, roles.time));
    if (roles.hosts.length > 0) body.hosts.push(shared(joined(cells, roles.hosts)));
    if (roles.keys.length > 0) body.keys.push(shared(joined(cells, roles.keys)));
    const rowUnit = roles.unit && parseQuantity(`1 ${cells[roles.unit.index].trim()}`, '.')?.unit;
    roles.readings.forEach((column, at) => {
      const cell = cells[column.index].trim();
      const quantity = parseQuantity(cell, column.mark);
      body.readings[at].push(quantity ? rescale(quantity.value, (quantity.unit ?? rowUnit)?.size ?? 1) : Number.NaN);
      if (quantity || isMissing(cell)) return;
      strays[at].example ||= cell;
      strays[at].lines.push(line);
    });
  });
  warnings.push(...aboutRows, ...rowsLeftOut(summaries, 'of summary'));
  for (const [at, { example, lines }] of strays.entries()) {
    const message = `Column ${quote(roles.readings[at].name)} has text among its numbers, such as ${quote(example)}, taken as missing`;
    if (example) warnings.push({ kind: 'stray-text', message: `${message}: ${describeLines(lines)}.` });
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
  if (columns.length === 1) return cellText(cells[columns[0].index]);
  return columns.map(({ index }) => cellText(cells[index])).join(' ');
}
