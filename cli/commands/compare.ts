import { type Command, InvalidArgumentError } from 'commander';
import { describeComparison } from '../../shared/report/text/comparison';
import { DEFAULT_TOLERANCE } from '../../shared/study/study';
import { compareModels } from '../../shared/verdicts/finished/compare';
import { readModel } from '../files/read-result';
import { EXIT_STATUS } from '../terminal/exit';
import { examples, JSON_HELP, MODEL_HELP } from '../terminal/options';
import { print, printJson, printWarnings } from '../terminal/print';

interface Options {
  /** In percent. */
  readonly tolerance: number;
  readonly strict?: boolean;
  readonly json?: boolean;
}

export function define(command: Command): void {
  command
    .description(
      'Exits 1 when a metric is worse somewhere or a configuration no longer runs, 2 on bad input, and otherwise 0. A study with "compare" sees smaller changes.',
    )
    .argument('<before>', MODEL_HELP)
    .argument('<after>', 'another, of the same dimensions')
    .option('--tolerance <percent>', 'ignore changes up to this size', percent, 100 * DEFAULT_TOLERANCE)
    .option('--strict', 'exit 3 when it cannot tell')
    .option('--json', JSON_HELP)
    .addHelpText(
      'after',
      examples('sonde compare release nightly', 'sonde compare release nightly --tolerance 10 --strict'),
    )
    .action(compare);
}

async function compare(before: string, after: string, { tolerance, strict, json }: Options): Promise<void> {
  const comparison = compareModels(await readModel(before), await readModel(after), tolerance / 100);
  if (json) printJson(comparison);
  else print(describeComparison(comparison));
  printWarnings(comparison.warnings);
  if (comparison.hasRegression) process.exitCode = EXIT_STATUS.failed;
  else if (strict && comparison.verdict === 'inconclusive') process.exitCode = EXIT_STATUS.inconclusive;
}

function percent(text: string): number {
  if (!/^\d+(\.\d+)?%?$/.test(text)) throw new InvalidArgumentError('It must be a percentage, such as 5.');
  return Number.parseFloat(text);
}
