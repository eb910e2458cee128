import { type Command, Option } from 'commander';
import { LIMITS } from '../../shared/limits';
import { conclude } from '../../shared/loop/conclude';
import { measureFrom, simulate as runLoop, unseenErrors } from '../../shared/loop/simulate';
import { DEFAULT_SAMPLER, DEFAULT_SEED, SAMPLER_NAMES, type SamplerSettings } from '../../shared/study/study';
import { formatPercent } from '../../shared/text/quantities';
import { deliver, openTable, type TableCommandOptions, withTableOptions } from '../files/table-study';
import { examples, wholeNumber } from '../terminal/options';

interface Options extends TableCommandOptions {
  readonly budget: number;
  readonly seed: number;
  readonly sampler: SamplerSettings['name'];
}

export function define(command: Command): void {
  withTableOptions(command)
    .description("Runs the study loop in this process. The table's rows are the space, and stand in for deployments.")
    .requiredOption('--budget <deployments>', 'how many rows it may look at', wholeNumber(1, LIMITS.budget))
    .option('--seed <number>', 'for the sampler', wholeNumber(0), DEFAULT_SEED)
    .addOption(new Option('--sampler <name>', 'how to choose').choices(SAMPLER_NAMES).default(DEFAULT_SAMPLER.name))
    .addHelpText(
      'after',
      examples(
        'sonde simulate runs.csv --budget 40 --out trial',
        'sonde simulate runs.csv --budget 40 --sampler uniform --seed 2 --out baseline',
      ),
    )
    .action(simulate);
}

async function simulate(path: string, options: Options): Promise<void> {
  const { table, problem: whole } = await openTable(path, options);
  const { budget, seed, sampler } = options;
  const problem = { ...whole, budget: { deployments: budget }, seed, sampler: { ...whole.sampler, name: sampler } };
  const { samples, stop, errorsByRound } = runLoop(problem, measureFrom(table.samples));
  const { model, findings } = conclude(problem, samples);
  const result = { ...findings, stoppedBy: stop, unseenErrors: unseenErrors(model, table.samples) };
  const checks = Object.entries(result.unseenErrors).map(
    ([metric, error]) => `On the rows that it never saw, the typical error of ${metric} is ${formatPercent(error)}.`,
  );
  await deliver({ problem, samples, model, result, errorsByRound }, table, options, checks);
}
