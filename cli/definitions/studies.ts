import type { Command } from 'commander';
import { loadCommand } from '../load-command';
import { examples, JSON_HELP } from './arguments';

export function define(program: Command): void {
  program.commandsGroup('Studies:');
  program
    .command('init')
    .summary('write a commented study to start from')
    .argument('[file]', 'where to write it', 'study.yaml')
    .addHelpText('after', examples('sonde init', 'sonde init redis.yaml'))
    .action(async (file) => loadCommand('init').init(file));
  program
    .command('plan')
    .summary('check a study and show its space, steps and budget; deploys nothing')
    .argument('<study>', 'the study file')
    .option('--json', JSON_HELP)
    .addHelpText('after', examples('sonde plan study.yaml'))
    .action(async (file, options) => loadCommand('plan').plan(file, options));
  program
    .command('run')
    .summary('run a study, or pick up an unfinished one')
    .description(
      'Runs a study on Temporal. It picks up an unfinished study of the same path and content. Ctrl-C tears down and keeps the samples.',
    )
    .argument('<study>', 'the study file')
    .option('--out <dir>', 'where to write the results (default: sonde-results/ID)')
    .option('--no-worker', 'leave the work to the workers of the task queue "sonde"')
    .option('--json', JSON_HELP)
    .addHelpText(
      'after',
      examples(
        'sonde run study.yaml --out results',
        'TEMPORAL_ADDRESS=temporal.internal:7233 sonde run study.yaml --no-worker',
      ),
    )
    .action(async (file, options) => loadCommand('run').run(file, options));
  program
    .command('status')
    .summary('show where a study stands')
    .argument('<id>', 'the study')
    .option('--follow', 'show each sample as it arrives, until the study ends')
    .option('--json', JSON_HELP)
    .addHelpText('after', examples('sonde status redis-3fa2c1.1 --follow'))
    .action(async (id, options) => loadCommand('status').status(id, options));
  program
    .command('cancel')
    .summary('stop a study, tear it down and keep its samples')
    .argument('<id>', 'the study')
    .addHelpText('after', examples('sonde cancel redis-3fa2c1.1'))
    .action(async (id) => loadCommand('cancel').cancel(id));
  program
    .command('list')
    .summary('list what the store holds')
    .option('--json', JSON_HELP)
    .addHelpText('after', examples('sonde list', 'SONDE_HOME=/srv/sonde sonde list --json'))
    .action(async (options) => loadCommand('list').list(options));
  program
    .command('export')
    .summary("write a stored study's samples, model and report")
    .argument('<id>', 'a study, finished or not, or a run of phases')
    .requiredOption('--out <dir>', 'where to write them')
    .addHelpText('after', examples('sonde export redis-3fa2c1.1 --out results'))
    .action(async (id, options) => loadCommand('export').exportRun(id, options));
}
