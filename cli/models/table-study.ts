import { statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { readTable } from '../../activities/files/read';
import { InputError } from '../../shared/errors';
import type { Table } from '../../shared/formats/table';
import { problemOfTable } from '../../shared/loop/simulate';
import { type Results, resultFiles } from '../../shared/report/render';
import { summarise } from '../../shared/report/text/summary';
import type { Metric, Problem } from '../../shared/study/study';
import { prepareOutFolder, writeOutFolder } from '../out-folder';
import { print, printJson, printWarnings, tell } from '../terminal/print';

export interface TableOptions {
  readonly metric?: readonly string[];
  readonly better?: Metric['better'];
  readonly out: string;
  readonly json?: boolean;
}

/** Reads the table, and makes sure that the results can be written before any work is done. */
export async function openTable(
  path: string,
  { metric, better, out }: TableOptions,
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
  { out, json }: TableOptions,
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
