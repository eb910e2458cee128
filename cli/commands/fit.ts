import { conclude } from '../../shared/loop/conclude';
import { deliver, openTable, type TableOptions } from '../models/table-study';

export async function fit(path: string, options: TableOptions): Promise<void> {
  const { table, problem } = await openTable(path, options);
  const { model, findings } = conclude(problem, table.samples);
  await deliver({ problem, samples: table.samples, model, result: findings }, table, options);
}
