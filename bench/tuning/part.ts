import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readTable } from '../../activities/files/read';
import { InputError } from '../../shared/errors';
import type { Table } from '../../shared/formats/table';
import { problemOfTable } from '../../shared/loop/simulate';
import type { Sample } from '../../shared/study/sample';
import { defaultVerify, type Goal, type Problem } from '../../shared/study/study';

/** One part of the benchmark. It runs each of its studies once for each seed, and gives its figures as Markdown. */
export type Part = (folder: string, seeds: readonly number[]) => Promise<string>;

/** Added to each distance, so that a study which finds the very optimum does not decide a geometric mean. */
export const DISTANCE_FLOOR = 0.02;

const SUBFOLDERS = ['tuning', 'tables', 'siblings'];

/** A table of the data folder. `throughput` is maximised, and any other metric is minimised. */
export async function loadTable(folder: string, name: string): Promise<Table> {
  const path = SUBFOLDERS.map((subfolder) => join(folder, subfolder, `${name}.csv`)).find(existsSync);
  if (!path) throw new InputError(`there is no ${name}.csv in ${SUBFOLDERS.join(', ')} of ${folder}.`);
  const table = await readTable(path);
  const [metric] = table.metrics;
  return { ...table, metrics: [{ ...metric, better: metric.name === 'throughput' ? 'higher' : 'lower' }] };
}

/** A study for the best value of the table's metric. It keeps as much to verify as a study file would. */
export function tuningProblem(table: Table, deployments: number, seed: number): Problem {
  const [{ name, better }] = table.metrics;
  const direction = better === 'lower' ? 'minimize' : 'maximize';
  const verify = defaultVerify(deployments);
  const goal: Goal = { direction, objective: name, require: [], given: {}, verify };
  return { ...problemOfTable(name, table), budget: { deployments }, seed, goal };
}

/** For each sample, |log(its value ÷ the table's optimum)|. One that failed counts as the table's worst. */
export function distancesOf(
  { metrics: [{ name, better }], samples: rows }: Table,
  samples: readonly Sample[],
): number[] {
  const lossOf = ({ metrics }: Sample): number => (better === 'lower' ? 1 : -1) * Math.log(metrics[name]);
  const losses = rows.filter(({ status }) => status === 'ok').map(lossOf);
  const [best, worst] = [Math.min(...losses), Math.max(...losses)];
  return samples.map((sample) => (sample.status === 'ok' ? lossOf(sample) : worst) - best);
}
