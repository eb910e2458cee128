import type { Command } from 'commander';
import { loadCommand } from '../load-command';
import { examples } from './arguments';

export function define(program: Command): void {
  program.commandsGroup('Other tools:');
  program
    .command('import')
    .summary("turn another tool's description into a study")
    .command('aura')
    .summary('print the study file for an AURA application')
    .argument('<dir>', 'the folder that holds description.json and the scripts')
    .addHelpText('after', examples('sonde import aura wordpress > wordpress.yaml', 'sonde plan wordpress.yaml'))
    .action(async (folder: string) => loadCommand('import').importAura(folder));
}
