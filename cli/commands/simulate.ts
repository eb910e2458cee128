import { conclude } from '../../shared/loop/conclude';
import { measureFrom, simulate as runLoop, unseenErrors } from '../../shared/loop/simulate';
import type { SamplerSettings } from '../../shared/study/study';
import { formatPercent } from '../../shared/text/quantities';
import { deliver, openTable, type TableOptions } from '../models/table-study';

interface Options extends TableOptions {
  readonly budget: number;
  readonly seed: number;
  readonly sampler: SamplerSettings['name'];
}

export async function simulate(path: string, options: Options): Promise<void> {
  const { table, problem: whole } = await openTable(path, options);
  const { budget, seed, sampler } = options;
  const problem = { ...whole, budget: { deployments: budget }, seed, sampler: { ...whole.sampler, name: sampler } };
  const { samples, stop, errorsByRound } = runLoop(problem, measureFrom(table.samples));
  const { model, findings } = conclude(problem, samples);
  const result = { ...findings, stoppedBy: stop, unseenErrors: unseenErrors(model, table.samples) };
  const checks = Object.entries(result.unseenErrors).map(
    ([metric, error]) => `On the rows that it never saw, the typical error of ${metric} is ${formatPercent(error)}.`,
  );
  await deliver({ problem, samples, model, result, errorsByRound }, table, options, checks);
}
