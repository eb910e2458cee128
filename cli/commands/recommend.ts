import { type Command, Option } from 'commander';
import { parseAssignments } from '../../shared/advice/configuration';
import { goalFor } from '../../shared/advice/goal-request';
import { requireMeasurements } from '../../shared/advice/predict';
import { InputError } from '../../shared/errors';
import { answerGoal } from '../../shared/loop/answer-goal';
import type { Model } from '../../shared/models/model';
import { shellAssignments } from '../../shared/report/text/assignments';
import { describeExtrapolation, describeOption, recommendationLines } from '../../shared/report/text/recommendation';
import type { Goal } from '../../shared/study/study';
import { readModel } from '../files/read-result';
import { EXIT_STATUS } from '../terminal/exit';
import { collect, examples, JSON_HELP, MODEL_HELP } from '../terminal/options';
import { print, printData, printJson, printWarnings } from '../terminal/print';

interface Options {
  readonly minimize?: string;
  readonly maximize?: string;
  readonly require?: readonly string[];
  readonly given?: readonly string[];
  readonly extrapolate?: boolean;
  readonly format: 'text' | 'json' | 'env';
  readonly json?: boolean;
}

export function define(command: Command): void {
  command
    .description(
      "Expressions may name dimensions, metrics, cost and baseline.METRIC. Without --minimize or --maximize, the other options add to the study's own goal.",
    )
    .argument('<model>', MODEL_HELP)
    .addOption(new Option('--minimize <expression>', 'what should be least').conflicts('maximize'))
    .option('--maximize <expression>', 'what should be greatest')
    .option('--require <condition>', 'what must hold; may be repeated', collect)
    .option('--given <name=value>', 'a dimension that is a fact, not a choice; may be repeated', collect)
    .option('--extrapolate', 'allow --given values beyond the measured range, and choices that a bound kept unmeasured')
    .addOption(
      new Option('--format <format>', 'env prints the answer as assignments for a shell, and exits 1 if there is none')
        .choices(['text', 'json', 'env'])
        .default('text')
        .conflicts('json'),
    )
    .option('--json', JSON_HELP)
    .addHelpText(
      'after',
      examples(
        "sonde recommend results --minimize cost --require 'p99_ms <= 20' --given rate=2000",
        "sonde recommend results --maximize 'tps / cpus'",
        'sonde recommend results --format env > best.env',
      ),
    )
    .action(recommend);
}

async function recommend(path: string, options: Options): Promise<void> {
  const fitted = await readModel(path);
  requireMeasurements(fitted);
  const goal = goalOf(fitted, options);
  const { recommendation, baseline, warnings } = answerGoal(fitted, goal, {
    extrapolate: options.extrapolate,
    describe: ({ path: [option], message }) => `--${option}: ${message}`,
  });
  const { answer, alternatives } = recommendation;
  if (options.json || options.format === 'json') printJson({ ...recommendation, baseline });
  else if (options.format === 'text') {
    const others = alternatives.map((option) => `  Next best: ${describeOption(option, goal)}`);
    print([...(baseline ? [baseline.text] : []), ...recommendationLines(recommendation), ...others].join('\n'));
  } else if (answer) {
    const assignments = shellAssignments(answer.configuration);
    printData(
      answer.extrapolated
        ? `# ${describeExtrapolation({ extrapolatedFrom: answer.extrapolatedFrom })}\n${assignments}`
        : assignments,
    );
  }
  // A script that read no assignments would go on with whatever its variables held before.
  else process.exitCode = EXIT_STATUS.failed;
  printWarnings(warnings);
}

function goalOf(model: Model, { minimize, maximize, require, given = [], extrapolate = false }: Options): Goal {
  const goal = goalFor(model, { minimize, maximize, require, given: parseAssignments(given) }, extrapolate);
  if (goal) return goal;
  const [{ name, better }] = model.metrics;
  throw new InputError(
    `say what you want with --minimize or --maximize, such as: --${better === 'lower' ? 'minimize' : 'maximize'} ${name}`,
  );
}
