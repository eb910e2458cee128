import type { Command } from 'commander';
import { readAura } from '../../activities/files/read-aura';
import { examples } from '../terminal/options';
import { printData, printWarnings } from '../terminal/print';

export function define(command: Command): void {
  command
    .command('aura')
    .summary('print the study file for an AURA application')
    .argument('<dir>', 'the folder that holds description.json and the scripts')
    .addHelpText('after', examples('sonde import aura wordpress > wordpress.yaml', 'sonde plan wordpress.yaml'))
    .action(importAura);
}

async function importAura(folder: string): Promise<void> {
  const { yaml, warnings } = await readAura(folder);
  printData(yaml);
  printWarnings(warnings);
}
