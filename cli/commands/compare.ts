import { type Command, InvalidArgumentError } from 'commander';
import { compareModels } from '../../shared/advice/compare/compare';
import { describeComparison } from '../../shared/report/text/comparison';
import { readModel } from '../files/read-result';
import { EXIT_STATUS } from '../terminal/exit';
import { examples, JSON_HELP, MODEL_HELP } from '../terminal/options';
import { print, printJson } from '../terminal/print';

const DEFAULT_TOLERANCE_PERCENT = 3;

interface Options {
  /** In percent. */
  readonly tolerance: number;
  readonly json?: boolean;
}

export function define(command: Command): void {
  command
    .description(
      'Exits 0 when there is no regression, 1 when a metric is worse somewhere or a configuration no longer runs, and 2 on bad input.',
    )
    .argument('<before>', MODEL_HELP)
    .argument('<after>', 'another, of the same dimensions')
    .option('--tolerance <percent>', 'ignore changes up to this size', percent, DEFAULT_TOLERANCE_PERCENT)
    .option('--json', JSON_HELP)
    .addHelpText('after', examples('sonde compare release nightly', 'sonde compare release nightly --tolerance 10'))
    .action(compare);
}

async function compare(before: string, after: string, { tolerance, json }: Options): Promise<void> {
  const comparison = compareModels(await readModel(before), await readModel(after), tolerance / 100);
  if (json) printJson(comparison);
  else print(describeComparison(comparison));
  if (comparison.hasRegression) process.exitCode = EXIT_STATUS.failed;
}

function percent(text: string): number {
  if (!/^\d+(\.\d+)?%?$/.test(text)) throw new InvalidArgumentError('It must be a percentage, such as 5.');
  return Number.parseFloat(text);
}
