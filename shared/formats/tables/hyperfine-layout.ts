import { parseJsonAs } from '../../text/json';
import { positionsByKey } from '../cells/grouping';
import { JSON_ADVICE } from '../csv/json-lines';
import { columnsOf, type Sheet, type TextColumn } from '../csv/sheet';
import { requestedMetrics, type TableLayout, type TableRequest } from './layout';

const HEADINGS = ['command', 'mean', 'stddev', 'median', 'user', 'system', 'min', 'max'];
const PARAMETER = 'parameter_';

/** What `hyperfine --export-csv` writes. Undefined for any other sheet. `times` are each row's single runs. */
export function hyperfineLayout(sheet: Sheet, request: TableRequest, times?: number[][]): TableLayout | undefined {
  if (!HEADINGS.every((name, at) => sheet.header[at]?.toLowerCase() === name)) return undefined;
  const { columns } = columnsOf(sheet);
  const parameters = columns
    .filter(({ name }) => name.toLowerCase().startsWith(PARAMETER))
    .map((column) => ({ ...column, name: column.name.slice(PARAMETER.length) }));
  const wall = { ...columns[HEADINGS.indexOf('median')], name: 'wall_s', repeats: times };
  const metrics = requestedMetrics([wall, ...columns.slice(1, HEADINGS.length)], request) ?? [wall];
  const command = { ...columns[0], name: 'command', cells: commandTemplates(columns[0].cells, parameters) };
  const settings = parameters.length === 0 || new Set(command.cells).size > 1 ? [command, ...parameters] : parameters;
  return { lines: sheet.rows.map(({ line }) => line), settings, metrics, isVerbatim: true, warnings: sheet.warnings };
}

/** What `hyperfine --export-json` writes: the same, with every run. Its results are numbered in place of lines. */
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
  const what = "hyperfine's JSON export";
  const { results } = parseJsonAs(text, z.object({ results: z.array(result) }), request.fileName, what, JSON_ADVICE);
  const names = [...new Set(results.flatMap(({ parameters }) => Object.keys(parameters)))];
  const rows = results.map((entry, at) => {
    const cells = [...HEADINGS.map((name) => entry[name]), ...names.map((name) => entry.parameters[name])];
    return { line: at + 1, cells: cells.map((cell) => String(cell ?? '')) };
  });
  const sheet = { delimiter: ',', header: [...HEADINGS, ...names.map((name) => PARAMETER + name)], rows, warnings: [] };
  const times = results.map((entry) => entry.times);
  return {
    ...(hyperfineLayout(sheet, request, times) as TableLayout),
    outcomes: results.map(({ exit_codes }) => ({ status: exit_codes.every((code) => code === 0) ? 'ok' : 'failed' })),
  };
}

/**
 * The export holds commands with their parameters filled in. hyperfine runs every command, in order, for each set of
 * parameters, so a result's place within its set tells which it was. The set that is easiest to undo names them.
 */
function commandTemplates(commands: readonly string[], parameters: readonly TextColumn[]): readonly string[] {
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
