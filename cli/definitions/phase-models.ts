import type { Command } from 'commander';
import { loadCommand } from '../load-command';
import { examples, JSON_HELP, wholeNumber } from './arguments';

const DEFAULT_STEPS = 10;
const MOST_STEPS = 10_000;

export function define(program: Command): void {
  program.commandsGroup('Phase models, offline:');
  traceCommand(program, 'label')
    .summary('give each row of a trace its phase')
    .description(
      'Prints CSV: trace, t and phase. It warns of readings outside the ranges that the model was trained on.',
    )
    .addHelpText(
      'after',
      examples('sonde label results tonight.csv', 'sonde label results/phase-model.json vmstat.txt --json'),
    )
    .action(async (model, trace, options) => loadCommand('label').label(model, trace, options));
  traceCommand(program, 'forecast')
    .summary('forecast the readings and the phase that follow a trace')
    .description(
      'Prints CSV: trace, t, the likeliest phase and its probability, then each column with the ends of its 90% range.',
    )
    .option('--steps <rows>', 'how many rows to look ahead', wholeNumber(1, MOST_STEPS), DEFAULT_STEPS)
    .addHelpText(
      'after',
      examples('sonde forecast results so-far.csv', 'sonde forecast results so-far.csv --steps 60 --json'),
    )
    .action(async (model, trace, options) => loadCommand('forecast').forecast(model, trace, options));
}

function traceCommand(program: Command, name: string): Command {
  return program
    .command(name)
    .argument('<phase-model>', 'a phase-model.json, or the folder that holds it')
    .argument('<trace>', 'telemetry, in any format that sonde phases reads')
    .option('--json', JSON_HELP);
}
