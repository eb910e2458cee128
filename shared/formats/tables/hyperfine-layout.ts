import { parseJsonAs } from '../../text/json';
import { positionsByKey } from '../cells/grouping';
import { JSON_ADVICE } from '../csv/json-lines';
import { columnsOf, type Sheet, type TextColumn } from '../csv/sheet';
import { type MetricColumn, type RowOutcome, requestedMetrics, type TableLayout, type TableRequest } from './layout';

const STATISTICS = ['mean', 'stddev', 'median', 'user', 'system', 'min', 'max'] as const;
const PARAMETER = 'parameter_';

interface HyperfineExport {
  readonly lines: readonly number[];
  readonly commands: readonly string[];
  readonly parameters: readonly TextColumn[];
  readonly statistics: readonly TextColumn[];
  readonly times?: readonly (readonly number[])[];
  readonly outcomes?: readonly RowOutcome[];
}

/** What `hyperfine --export-csv` writes. Undefined for any other sheet. */
export function hyperfineCsvLayout(sheet: Sheet, request: TableRequest): TableLayout | undefined {
  if (!['command', ...STATISTICS].every((name, at) => sheet.header[at]?.toLowerCase() === name)) return undefined;
  const [command, ...rest] = columnsOf(sheet).columns;
  const parameters = rest
    .filter(({ name }) => name.toLowerCase().startsWith(PARAMETER))
    .map((column) => ({ ...column, name: column.name.slice(PARAMETER.length) }));
  const lines = sheet.rows.map(({ line }) => line);
  const statistics = rest.slice(0, STATISTICS.length);
  return layoutOf({ lines, commands: command.cells, parameters, statistics }, request);
}

/** What `hyperfine --export-json` writes. Its results are numbered in place of lines. */
export function hyperfineJsonLayout(text: string, request: TableRequest): TableLayout {
  // Loaded only for JSON, since `sonde fit` and `sonde predict` start sooner without it.
  const { z } = require('zod') as typeof import('zod');
  const result = z.looseObject({
    command: z.string(),
    median: z.number(),
    times: z.array(z.number()).default([]),
    exit_codes: z.array(z.number().nullable()).default([]),
    parameters: z.record(z.string(), z.string()).default({}),
  });
  const schema = z.object({ results: z.array(result) });
  const what = `hyperfine's JSON export (for other JSON: ${JSON_ADVICE})`;
  const { results } = parseJsonAs(text, schema, request.fileName, what);
  const column = (name: string, cellOf: (entry: (typeof results)[number]) => unknown): TextColumn => ({
    name,
    cells: results.map((entry) => String(cellOf(entry) ?? '')),
    mark: '.',
  });
  const parameterNames = [...new Set(results.flatMap(({ parameters }) => Object.keys(parameters)))];
  const parsed: HyperfineExport = {
    lines: results.map((_, index) => index + 1),
    commands: results.map(({ command }) => command),
    parameters: parameterNames.map((name) => column(name, ({ parameters }) => parameters[name])),
    statistics: STATISTICS.map((name) => column(name, (entry) => entry[name])),
    times: results.map(({ times }) => times),
    outcomes: results.map(({ exit_codes }) => ({ status: exit_codes.every((code) => code === 0) ? 'ok' : 'failed' })),
  };
  return layoutOf(parsed, request);
}

function layoutOf(parsed: HyperfineExport, request: TableRequest): TableLayout {
  const { lines, parameters, statistics, times, outcomes } = parsed;
  const wall: MetricColumn = { ...statistics[STATISTICS.indexOf('median')], name: 'wall_s', repeats: times };
  const metrics = requestedMetrics([wall, ...statistics], request) ?? [wall];
  const templates = commandTemplates(parsed);
  const command: TextColumn = { name: 'command', cells: templates, mark: '.' };
  const settings = parameters.length === 0 || new Set(templates).size > 1 ? [command, ...parameters] : parameters;
  return { lines, settings, metrics, outcomes, isVerbatim: true, warnings: [] };
}

/**
 * The export holds commands with their parameters filled in. hyperfine runs every command, in order, for each set of
 * parameters, so a result's place within its set tells which it was. The set that is easiest to undo names them.
 */
function commandTemplates({ commands, parameters }: HyperfineExport): readonly string[] {
  const keys = commands.map((_, row) => JSON.stringify(parameters.map(({ cells }) => cells[row])));
  const sets = [...positionsByKey(keys).values()];
  const undo = (row: number): string =>
    parameters.reduce(
      (text, { name, cells }) => (cells[row] === '' ? text : text.split(cells[row]).join(`{${name}}`)),
      commands[row],
    );
  const placeholders = (template: string): number => template.split('{').length;
  const names: string[] = [];
  for (const rows of sets) {
    for (const [place, template] of rows.map(undo).entries()) {
      if (place >= names.length || placeholders(template) < placeholders(names[place])) names[place] = template;
    }
  }
  const templates: string[] = [];
  for (const rows of sets) for (const [place, row] of rows.entries()) templates[row] = names[place];
  return templates;
}
