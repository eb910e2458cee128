import type { Command } from 'commander';
import { conclude } from '../../shared/loop/conclude';
import { deliver, openTable, type TableCommandOptions, withTableOptions } from '../files/table-study';
import { examples } from '../terminal/options';

export function define(command: Command): void {
  withTableOptions(command)
    .addHelpText(
      'after',
      examples('sonde fit runs.csv --out results', 'sonde fit runs.csv --metric p99_ms --metric tps --out results'),
    )
    .action(fit);
}

async function fit(path: string, options: TableCommandOptions): Promise<void> {
  const { table, problem } = await openTable(path, options);
  const { model, findings } = conclude(problem, table.samples);
  await deliver({ problem, samples: table.samples, model, result: findings }, table, options);
}
