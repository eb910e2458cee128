import { statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { type Command, Option } from 'commander';
import { readTable } from '../../activities/files/read';
import { InputError } from '../../shared/errors';
import type { Table } from '../../shared/formats/table';
import { problemOfTable } from '../../shared/loop/simulate';
import { type Results, resultFiles } from '../../shared/report/render';
import { summarise } from '../../shared/report/text/summary';
import type { Metric, Problem } from '../../shared/study/study';
import { collect, JSON_HELP } from '../terminal/options';
import { print, printJson, printWarnings, tell } from '../terminal/print';
import { prepareOutFolder, writeOutFolder } from './out-folder';

export interface TableCommandOptions {
  readonly metric?: readonly string[];
  readonly better?: Metric['better'];
  readonly out: string;
  readonly json?: boolean;
}

/** What `sonde fit` and `sonde simulate` both take. */
export function withTableOptions(command: Command): Command {
  return command
    .argument('<table>', 'a row for each measurement; every column but the metrics is a dimension')
    .option('--metric <name>', 'a column to model; may be repeated (default: the last)', collect)
    .addOption(
      new Option('--better <direction>', 'which way the metrics are better (default: by their names)').choices([
        'lower',
        'higher',
      ]),
    )
    .requiredOption('--out <dir>', 'where to write the results')
    .option('--json', JSON_HELP);
}

/** Reads the table, and makes sure that the results can be written before any work is done. */
export async function openTable(
  path: string,
  { metric, better, out }: TableCommandOptions,
): Promise<{ table: Table; problem: Problem }> {
  const table = await readTable(path, { metrics: metric });
  await prepareOutFolder(out);
  const [input, output] = [path, join(out, 'samples.csv')].map((file) => statSync(file, { throwIfNoEntry: false }));
  if (output && output.dev === input?.dev && output.ino === input.ino) {
    throw new InputError(`the results would overwrite ${path}. Choose another folder for --out.`);
  }
  const metrics = table.metrics.map((each) => ({ ...each, better: better ?? each.better }));
  return { table, problem: problemOfTable(basename(path).replace(/(\.\w+)?(\.gz)?$/, ''), { ...table, metrics }) };
}

/** Writes the files, and prints the result with the table's own warnings added. `postscript` follows the summary. */
export async function deliver(
  results: Results,
  table: Table,
  { out, json }: TableCommandOptions,
  postscript: readonly string[] = [],
): Promise<void> {
  const result = { ...results.result, warnings: [...table.warnings, ...results.result.warnings] };
  const files = resultFiles({ ...results, result });
  await writeOutFolder(out, files);
  if (json) printJson(result);
  else print([summarise(result), ...postscript].join('\n\n'));
  printWarnings(result.warnings);
  tell(`Wrote ${Object.keys(files).join(', ')} in ${out}`);
}
