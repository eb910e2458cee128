import { type Command, InvalidArgumentError, Option } from 'commander';
import { LIMITS } from '../../shared/limits';
import { DEFAULT_SAMPLER, DEFAULT_SEED, SAMPLER_NAMES } from '../../shared/study/study';
import { loadCommand } from '../load-command';
import { collect, examples, JSON_HELP, wholeNumber } from './arguments';

const MODEL_HELP = 'a model.json, or the folder that holds it';
const DEFAULT_TOLERANCE_PERCENT = 3;

export function define(program: Command): void {
  program.commandsGroup('Models, offline:');
  program
    .command('predict')
    .summary('predict the metrics of any configurations')
    .description(
      'Prints CSV: the dimensions, then each metric with the ends of its 90% interval. A number may lie anywhere in the range of its dimension.',
    )
    .argument('<model>', MODEL_HELP)
    .argument('[name=value...]', 'one configuration')
    .option('--csv <file>', 'a table of configurations, predicted in their order')
    .option('--json', JSON_HELP)
    .addHelpText(
      'after',
      examples('sonde predict results nodes=6 cores=4', 'sonde predict results/model.json --csv candidates.csv'),
    )
    .action(async (model, values, options) => loadCommand('predict').predict(model, values, options));
  program
    .command('recommend')
    .summary('find the best configurations for a goal, without deploying')
    .description(
      "Expressions may name dimensions, metrics and cost. Without --minimize or --maximize, the other options add to the study's own goal.",
    )
    .argument('<model>', MODEL_HELP)
    .addOption(new Option('--minimize <expression>', 'what should be least').conflicts('maximize'))
    .option('--maximize <expression>', 'what should be greatest')
    .option('--require <condition>', 'what must hold; may be repeated', collect)
    .option('--given <name=value>', 'a dimension that is a fact, not a choice; may be repeated', collect)
    .option('--json', JSON_HELP)
    .addHelpText(
      'after',
      examples(
        "sonde recommend results --minimize cost --require 'p99_ms <= 20' --given rate=2000",
        "sonde recommend results --maximize 'tps / cpus'",
      ),
    )
    .action(async (model, options) => loadCommand('recommend').recommend(model, options));
  program
    .command('compare')
    .summary('show where two studies differ beyond their noise')
    .description(
      'Exits 0 when there is no regression, 1 when a metric is worse somewhere or a configuration no longer runs, and 2 on bad input.',
    )
    .argument('<before>', MODEL_HELP)
    .argument('<after>', 'another, of the same dimensions')
    .option('--tolerance <percent>', 'ignore changes up to this size', percent, DEFAULT_TOLERANCE_PERCENT)
    .option('--json', JSON_HELP)
    .addHelpText('after', examples('sonde compare release nightly', 'sonde compare release nightly --tolerance 10'))
    .action(async (before, after, options) => loadCommand('compare').compare(before, after, options));
  tableCommand(program, 'fit')
    .summary('make a model from measurements that you already have')
    .addHelpText(
      'after',
      examples('sonde fit runs.csv --out results', 'sonde fit runs.csv --metric p99_ms --metric tps --out results'),
    )
    .action(async (table, options) => loadCommand('fit').fit(table, options));
  tableCommand(program, 'simulate')
    .summary('try a budget and a sampler on a measured table')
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
    .action(async (table, options) => loadCommand('simulate').simulate(table, options));
}

function tableCommand(program: Command, name: string): Command {
  return program
    .command(name)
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

function percent(text: string): number {
  if (!/^\d+(\.\d+)?%?$/.test(text)) throw new InvalidArgumentError('It must be a percentage, such as 5.');
  return Number.parseFloat(text);
}
