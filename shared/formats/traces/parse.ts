import { InputError } from '../../errors';
import type { Column, Trace } from '../../study/trace';
import type { Warning } from '../../study/warnings';
import { counted, formatSeconds } from '../../text/quantities';
import { suggest } from '../../text/suggest';
import { listed, quote } from '../../text/wording';
import { matching, namesOf, without } from '../cells/names';
import { numberRepeats } from '../cells/text';
import { JSON_ADVICE } from '../csv/json-lines';
import { withLineFeeds } from '../csv/rows';
import { refuseUnreadFormat } from '../csv/unread';
import { csv, jsonLines } from './csv';
import { dstat } from './dstat';
import { selectColumns, type TraceFile, type TraceFormat, type TraceOptions } from './format';
import { nmon } from './nmon';
import { prometheus } from './prometheus';
import { hasReadings, isCounter, ratesOf, resourceOf, withoutPlaceholders } from './readings';
import { resourceTotals, type Total } from './resource-sums';
import { usualStep } from './series';
import { sadfDatabase, sadfJson, sar } from './sysstat';
import { inTimeOrder } from './timeline';
import { vmstat } from './vmstat';

/** The first that recognises a file reads it. */
export const TRACE_FORMATS: readonly TraceFormat[] = [
  jsonLines,
  sadfJson,
  prometheus,
  nmon,
  dstat,
  sadfDatabase,
  vmstat,
  sar,
  csv,
];

const HEAD_CHARACTERS = 8192;

/**
 * The traces in a file of any known format: one, or one for each host and for each run of the clock.
 * They are named after the file. The warnings say which columns were used, and what was mended or left out.
 */
export function parseTraces(fileText: string, fileName: string, options: TraceOptions = {}): TraceFile {
  const text = withLineFeeds(fileText);
  refuseUnreadFormat(text, fileName);
  const format = TRACE_FORMATS.find(({ recognises }) => recognises(text.slice(0, HEAD_CHARACTERS)));
  if (!format)
    throw new InputError(`${fileName} is JSON, but neither from sadf -j nor from Prometheus. ${JSON_ADVICE}.`);
  const file = format.read(text, fileName, options);
  const notes = [...file.warnings];
  const interval = file.countsRows ? options.intervalSeconds : undefined;
  const countsRows = !!file.countsRows && !interval;
  const remarks = [...(file.remarks ?? [])];
  const message = 'There is no clock, so time counts in rows. For seconds, give --interval.';
  if (countsRows) notes.push({ kind: 'no-clock', message });
  if (options.intervalSeconds && !interval) remarks.push('The file has a clock, so --interval is not used.');
  if (options.by?.length && format.read !== csv.read) remarks.push('Its layout is fixed, so --by is not used.');
  const runs = file.traces
    .flatMap((trace) => inTimeOrder(interval ? { ...trace, t: trace.t.map((row) => row * interval) } : trace, notes))
    .map((trace) => cleaned(trace, notes, remarks))
    .filter(({ columns }) => columns.length > 0);
  if (runs.length === 0) throw new InputError(`${fileName}, read as ${format.name}, has no numeric readings.`);
  const names = traceNames(runs, fileName);
  const traces = runs.map((run, at) => chooseColumns({ ...run, name: names[at] }, format, options, notes));
  const sizes = traces.map(({ name, t }) => {
    const pace = countsRows || t.length < 2 ? '' : `, ${formatSeconds(usualStep(t))} apart`;
    return `${name} (${counted(t.length, 'row')}${pace})`;
  });
  const uses = traces.flatMap(({ columns }) => columns.map(({ name, formula }: Total) => formula ?? name));
  const used = listed([...new Set(uses)], format.sums ? '; ' : ', ');
  if (format.sums) remarks.push(`--columns chooses among all ${runs[0].columns.length} columns of the tool.`);
  const account = [`Read as ${format.name}, using ${used}.`, ...new Set(remarks), `Traces: ${listed(sizes)}.`];
  notes.push({ kind: 'columns-used', message: account.join('\n  ') });
  const distinct = new Map(notes.map(({ kind, message }) => [message, { kind, message: `${fileName}: ${message}` }]));
  return { traces, warnings: [...distinct.values()], countsRows };
}

function cleaned(trace: Trace, notes: Warning[], remarks: string[]): Trace {
  const all = trace.columns.map(withoutPlaceholders);
  const columns = all.filter(hasReadings);
  const empty = namesOf(all.filter((column) => !hasReadings(column)));
  if (empty.length > 0) remarks.push(`Left out as empty: ${listed(empty.map(quote))}.`);
  const counters = columns.filter(({ name, values }) => isCounter(name, values));
  const message = `Counters are read as their rate of growth: ${listed(namesOf(counters))}.`;
  if (counters.length > 0) notes.push({ kind: 'counters', message });
  const read = (column: Column): Column => ({
    name: column.name,
    resource: resourceOf(column.name),
    values: counters.includes(column) ? ratesOf(trace.t, column.values) : column.values,
  });
  return { ...trace, columns: columns.map(read) };
}

function traceNames(runs: readonly Trace[], fileName: string): string[] {
  const stem = fileName.replace(/^.*[/\\]/, '').replace(/(?<=.)(\.[a-z]{2,4})?(\.gz)?$/i, '');
  const hasHosts = new Set(runs.map(({ name }) => name)).size > 1;
  return numberRepeats(runs.map(({ name }) => (hasHosts ? `${stem}/${name}` : stem)));
}

function chooseColumns(trace: Trace, format: TraceFormat, options: TraceOptions, notes: Warning[]): Trace {
  const { columns: wanted = [], ignore = [] } = options;
  const totals = resourceTotals(without(trace.columns, ignore), format.sums ?? []);
  const all = [...totals, ...trace.columns];
  for (const pattern of ignore.filter((each) => matching(all, each).length === 0)) {
    const message = `There is no column of readings ${quote(pattern)} to ignore. ${suggest(pattern, namesOf(all))}`;
    notes.push({ kind: 'unknown-column', message });
  }
  return selectColumns({ ...trace, columns: wanted.length === 0 && totals.length > 0 ? totals : all }, options);
}
