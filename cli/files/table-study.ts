import { statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import { readTable } from '../../activities/files/read';
import { VERSION } from '../../activities/study/origin';
import { InputError } from '../../shared/errors';
import { pick } from '../../shared/formats/cells/names';
import type { Table } from '../../shared/formats/table';
import { problemOfTable } from '../../shared/loop/simulate';
import { type Results, resultFiles } from '../../shared/report/render';
import { summarise } from '../../shared/report/text/summary';
import type { Origin } from '../../shared/study/origin';
import type { Metric, Problem } from '../../shared/study/study';
import { collect, JSON_HELP } from '../terminal/options';
import { print, printJson, printWarnings, tell } from '../terminal/print';
import { prepareOutFolder, writeOutFolder } from './out-folder';
import { commaList } from './read-options';
import { accountOf, directionWarnings, isInAccount } from './table-account';

/** `metric` may hold `*`. */
interface Direction {
  readonly metric: string;
  readonly better: Metric['better'];
}

type OpenedTable = Table & { readonly origin: Origin };

export interface TableCommandOptions {
  readonly metric?: readonly string[];
  readonly dimensions?: readonly string[];
  readonly ignore?: readonly string[];
  readonly better?: readonly Direction[];
  /** The objective of a goal. If it is a metric, that settles the metric's direction. */
  readonly minimize?: string;
  readonly maximize?: string;
  readonly out: string;
  readonly json?: boolean;
}

/** What `sonde fit` and `sonde simulate` both take. */
export function withTableOptions(command: Command): Command {
  return command
    .argument('<table>', 'CSV or JSON Lines, with a row for each measurement')
    .option('--metric <name>', 'a column to model; may be repeated (default: the last)', collect)
    .option('--dimensions <names>', 'the columns that are settings, between commas; * matches anything', commaList)
    .option('--ignore <names>', 'the columns to leave out', commaList)
    .option(
      '--better <direction>',
      'lower or higher, or NAME=higher for one metric (default: by unit and name)',
      direction,
    )
    .requiredOption('--out <dir>', 'where to write the results')
    .option('--json', JSON_HELP);
}

function direction(text: string, earlier: readonly Direction[] = []): Direction[] {
  const [, metric = '*', better] = /^(?:(.+)=)?(lower|higher)$/.exec(text) ?? [];
  if (!better) throw new InvalidArgumentError('It must be lower or higher, or such as tps=higher for one metric.');
  return [...earlier, { metric, better: better as Metric['better'] }];
}

/** The last direction given for a metric holds. */
function directed(table: Table, directions: readonly Direction[]): Table {
  const given = new Map(
    directions.flatMap(({ metric, better }) =>
      pick(table.metrics, [metric], '--better finds no metric').map((each) => [each, better] as const),
    ),
  );
  return {
    ...table,
    metrics: table.metrics.map((each) => ({ ...each, better: given.get(each) ?? each.better })),
    warnings: [...table.warnings, ...directionWarnings(table.metrics.filter((each) => !given.has(each)))],
  };
}

/** Reads the table, says what it understood, and makes sure that the results can be written before any work is done. */
export async function openTable(
  path: string,
  { metric, dimensions, ignore, better = [], minimize, maximize, out }: TableCommandOptions,
): Promise<{ table: OpenedTable; problem: Problem }> {
  const read = await readTable(path, { metrics: metric, dimensions, ignore });
  const implied = read.metrics
    .filter(({ name }) => name === (minimize ?? maximize)?.trim())
    .map(({ name }): Direction => ({ metric: name, better: minimize === undefined ? 'higher' : 'lower' }));
  const table = directed(read, [...implied, ...better]);
  await prepareOutFolder(out);
  const [input, output] = [path, join(out, 'samples.csv')].map((file) => statSync(file, { throwIfNoEntry: false }));
  if (output && output.dev === input?.dev && output.ino === input.ino) {
    throw new InputError(`the results would overwrite ${path}. Choose another folder for --out.`);
  }
  tell(accountOf(path, table));
  const origin = { version: VERSION, table: input && { name: basename(path), changedAtMs: input.mtimeMs } };
  return {
    table: { ...table, origin },
    problem: problemOfTable(basename(path).replace(/(\.\w+)?(\.gz)?$/, ''), table),
  };
}

/** Writes the files, and prints the result with the table's own warnings added. `postscript` follows the summary. */
export async function deliver(
  results: Results,
  table: OpenedTable,
  { out, json }: TableCommandOptions,
  postscript: readonly string[] = [],
): Promise<void> {
  const result = { ...results.result, warnings: [...table.warnings, ...results.result.warnings] };
  const files = resultFiles({ ...results, result, origin: table.origin });
  await writeOutFolder(out, files);
  if (json) printJson(result);
  else print([summarise(result), ...postscript].join('\n\n'));
  printWarnings(result.warnings.filter((warning) => !isInAccount(warning)));
  tell(`Wrote ${Object.keys(files).join(', ')} in ${out}`);
}
