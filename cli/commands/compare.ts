import { compareModels } from '../../shared/advice/compare/compare';
import { describeComparison } from '../../shared/report/text/comparison';
import { EXIT_STATUS } from '../exit-status';
import { readModel } from '../models/read-model';
import { print, printJson } from '../terminal/print';

interface Options {
  /** In percent. */
  readonly tolerance: number;
  readonly json?: boolean;
}

export async function compare(before: string, after: string, { tolerance, json }: Options): Promise<void> {
  const comparison = compareModels(await readModel(before), await readModel(after), tolerance / 100);
  if (json) printJson(comparison);
  else print(describeComparison(comparison));
  if (comparison.hasRegression) process.exitCode = EXIT_STATUS.failed;
}
