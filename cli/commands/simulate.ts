import { type Command, Option } from 'commander';
import { gatherPriors } from '../../activities/study/priors';
import { parseAssignments, readValues } from '../../shared/advice/configuration';
import { Criteria } from '../../shared/advice/criteria';
import { InputError } from '../../shared/errors';
import type { Table } from '../../shared/formats/table';
import { LIMITS } from '../../shared/limits';
import { conclude } from '../../shared/loop/conclude';
import { measureFrom, simulate as runLoop, unseenErrors } from '../../shared/loop/simulate';
import { describeConfiguration } from '../../shared/space/dimension';
import { checkGoal } from '../../shared/study/check-goal';
import {
  DEFAULT_SAMPLER,
  DEFAULT_SEED,
  defaultVerify,
  type Goal,
  type Problem,
  SAMPLER_NAMES,
  type SamplerSettings,
} from '../../shared/study/study';
import { formatPercent } from '../../shared/text/quantities';
import { deliver, openTable, type TableCommandOptions, withTableOptions } from '../files/table-study';
import { collect, examples, wholeNumber } from '../terminal/options';

interface Options extends TableCommandOptions {
  readonly budget: number;
  readonly seed: number;
  readonly sampler: SamplerSettings['name'];
  readonly minimize?: string;
  readonly maximize?: string;
  readonly require?: readonly string[];
  readonly given?: readonly string[];
  readonly prior?: readonly string[];
}

export function define(command: Command): void {
  withTableOptions(command)
    .description("Runs the study loop in this process. The table's rows are the space, and stand in for deployments.")
    .requiredOption('--budget <deployments>', 'how many rows it may look at', wholeNumber(1, LIMITS.budget))
    .option('--seed <number>', 'for the sampler', wholeNumber(0), DEFAULT_SEED)
    .addOption(new Option('--sampler <name>', 'how to choose').choices(SAMPLER_NAMES).default(DEFAULT_SAMPLER.name))
    .addOption(new Option('--minimize <expression>', 'a goal to pursue: what should be least').conflicts('maximize'))
    .option('--maximize <expression>', 'a goal to pursue: what should be greatest')
    .option('--require <condition>', 'what must hold; may be repeated', collect)
    .option('--given <name=value>', 'a dimension that is a fact, not a choice; may be repeated', collect)
    .option(
      '--prior <model>',
      'a related study to start from: a model.json, its folder or a table; may be repeated',
      collect,
    )
    .addHelpText(
      'after',
      examples(
        'sonde simulate runs.csv --budget 40 --out trial',
        'sonde simulate runs.csv --budget 40 --sampler uniform --seed 2 --out baseline',
        "sonde simulate runs.csv --budget 20 --minimize nodes --require 'time <= 70' --given size_gb=20 --out best",
      ),
    )
    .action(simulate);
}

async function simulate(path: string, options: Options): Promise<void> {
  const { table, problem: whole } = await openTable(path, options);
  const { budget, seed, sampler } = options;
  const goal = goalOf(whole, table, options);
  const alone = {
    ...whole,
    ...(goal && { goal }),
    budget: { deployments: budget },
    seed,
    sampler: { ...whole.sampler, name: sampler },
  };
  const { priors, warnings } = await gatherPriors(alone, options.prior);
  const problem = { ...alone, priors };
  const { samples, stop, errorsByRound } = runLoop(problem, measureFrom(table.samples));
  const { model, findings } = conclude(problem, samples);
  const result = {
    ...findings,
    warnings: [...warnings, ...findings.warnings],
    stoppedBy: stop,
    unseenErrors: unseenErrors(model, table.samples),
  };
  const checks = Object.entries(result.unseenErrors).map(
    ([metric, error]) => `On the rows that it never saw, the typical error of ${metric} is ${formatPercent(error)}.`,
  );
  await deliver({ problem, samples, model, result, errorsByRound }, table, options, checks);
}

/** It keeps as many deployments to verify as a study file's goal would. */
function goalOf(
  problem: Problem,
  table: Table,
  { minimize, maximize, require = [], given = [], budget }: Options,
): Goal | undefined {
  const objective = minimize ?? maximize;
  if (objective === undefined) {
    if (require.length + given.length === 0) return undefined;
    const [{ name, better }] = problem.metrics;
    const example = `--${better === 'lower' ? 'minimize' : 'maximize'} ${name}`;
    throw new InputError(`--require and --given are parts of a goal. Say what you want too, such as: ${example}`);
  }
  const facts = readValues(problem.space.dimensions, parseAssignments(given));
  const direction = minimize === undefined ? 'maximize' : 'minimize';
  const goal: Goal = { direction, objective, require, given: facts, verify: defaultVerify(budget) };
  const mistakes = checkGoal(goal, problem);
  if (mistakes.length > 0)
    throw new InputError(mistakes.map(({ path: [option], message }) => `--${option}: ${message}`));
  const criteria = new Criteria(goal, problem.cost);
  if (!table.samples.some(({ configuration }) => criteria.isGiven(configuration))) {
    throw new InputError(
      `--given: the table has no row with ${describeConfiguration(facts)}. Give values that it has together.`,
    );
  }
  return goal;
}
