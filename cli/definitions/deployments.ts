import type { Command } from 'commander';
import { loadCommand } from '../load-command';
import { examples, JSON_HELP } from './arguments';

export function define(program: Command): void {
  program.commandsGroup('Deployments:');
  program
    .command('deploy')
    .summary('deploy one configuration, with its output live')
    .argument('<study>', 'the study file')
    .argument('[name=value...]', 'a value for each dimension')
    .option('--keep', 'leave it up until Ctrl-C, also after a failure')
    .option('--json', JSON_HELP)
    .addHelpText(
      'after',
      examples('sonde deploy study.yaml workers=2 tasks=32', 'sonde deploy study.yaml workers=2 tasks=32 --keep'),
    )
    .action(async (file, assignments, options) => loadCommand('deploy').deploy(file, assignments, options));
  program
    .command('logs')
    .summary("show the output of a study's or a deployment's steps")
    .argument('<id>', 'a study, or one deployment: the id of its study, a dash and its number')
    .option('--step <name>', 'only this step, such as install, worker.install or worker[2].install')
    .option('--json', 'print the logs as JSON')
    .addHelpText('after', examples('sonde logs my-study', 'sonde logs my-study-3 --step install'))
    .action(async (id, options) => loadCommand('logs').logs(id, options));
  program
    .command('cleanup')
    .summary('destroy what deployments that are no longer running left behind')
    .option('--json', JSON_HELP)
    .addHelpText('after', examples('sonde cleanup'))
    .action(async (options) => loadCommand('cleanup').cleanup(options));
}
