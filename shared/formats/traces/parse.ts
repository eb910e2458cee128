import { InputError } from '../../errors';
import type { Trace } from '../../study/trace';
import type { Warning } from '../../study/warnings';
import { suggest } from '../../text/suggest';
import { listed, quote } from '../../text/wording';
import { numberRepeats } from '../cells/text';
import { withLineFeeds } from '../csv/rows';
import { csv } from './csv';
import { dstat } from './dstat';
import type { TraceFile, TraceFormat } from './format';
import { nmon } from './nmon';
import { prometheus } from './prometheus';
import { hasReadings, isCounter, ratesOf, resourceOf, withoutPlaceholders } from './readings';
import { resourceTotals } from './resource-sums';
import { type ColumnSelection, matching, namesOf, selectColumns, without } from './select';
import { sadfDatabase, sadfJson, sar } from './sysstat';
import { inTimeOrder } from './timeline';
import { vmstat } from './vmstat';

/** The first that recognises a file reads it. */
export const TRACE_FORMATS: readonly TraceFormat[] = [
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
export function parseTraces(fileText: string, fileName: string, selection: ColumnSelection = {}): TraceFile {
  const text = withLineFeeds(fileText);
  const format = TRACE_FORMATS.find(({ recognises }) => recognises(text.slice(0, HEAD_CHARACTERS)));
  if (!format) throw new InputError(`${fileName} is JSON, but neither from sadf -j nor from Prometheus. Export CSV.`);
  const file = format.read(text, fileName);
  const notes = [...file.warnings];
  const runs = file.traces
    .flatMap((trace) => inTimeOrder(trace, notes))
    .map((trace) => cleaned(trace, notes))
    .filter(({ columns }) => columns.length > 0);
  if (runs.length === 0) throw new InputError(`${fileName}, read as ${format.name}, has no numeric readings.`);
  const names = traceNames(runs, fileName);
  const traces = runs.map((run, at) => chooseColumns({ ...run, name: names[at] }, format, selection, notes));
  const distinct = new Map(notes.map(({ kind, message }) => [message, { kind, message: `${fileName}: ${message}` }]));
  return { traces, warnings: [...distinct.values()] };
}

function cleaned(trace: Trace, notes: Warning[]): Trace {
  const columns = trace.columns.map(withoutPlaceholders).filter(hasReadings);
  const counters = new Set(columns.filter(({ name, values }) => isCounter(name, values)));
  if (counters.size > 0) {
    const message = `Counters are read as their growth each second: ${listed(namesOf([...counters]))}.`;
    notes.push({ kind: 'counters', message });
  }
  return {
    ...trace,
    columns: columns.map((column) => ({
      name: column.name,
      resource: resourceOf(column.name),
      values: counters.has(column) ? ratesOf(trace.t, column.values) : column.values,
    })),
  };
}

function traceNames(runs: readonly Trace[], fileName: string): string[] {
  const stem = fileName.replace(/^.*[/\\]/, '').replace(/(?<=.)(\.[a-z]{2,4})?(\.gz)?$/i, '');
  const hasHosts = new Set(runs.map(({ name }) => name)).size > 1;
  return numberRepeats(runs.map(({ name }) => (hasHosts ? `${stem}/${name}` : stem)));
}

function chooseColumns(trace: Trace, format: TraceFormat, selection: ColumnSelection, notes: Warning[]): Trace {
  const { columns: wanted = [], ignore = [] } = selection;
  const totals = resourceTotals(without(trace.columns, ignore), format.sums ?? []);
  const defaults = totals.map(({ column }) => column);
  const all = [...defaults, ...trace.columns];
  for (const pattern of ignore.filter((each) => matching(all, each).length === 0)) {
    const message = `There is no column of readings ${quote(pattern)} to ignore. ${suggest(pattern, namesOf(all))}`;
    notes.push({ kind: 'unknown-column', message });
  }
  const offered = wanted.length === 0 && defaults.length > 0 ? defaults : all;
  const chosen = selectColumns({ ...trace, columns: offered }, selection);
  const formulas = new Map(totals.map(({ column, formula }) => [column, formula]));
  const used = listed(
    chosen.columns.map((column) => formulas.get(column) ?? column.name),
    totals.length > 0 ? '; ' : ', ',
  );
  notes.push({ kind: 'columns-used', message: `Read as ${format.name}, using ${used}.` });
  return chosen;
}
