import { join } from 'node:path';
import { readText } from '../../activities/files/read-text';
import { readSheet } from '../../shared/formats/csv/sheet';
import type { Table } from '../../shared/formats/table';
import { LIMITS } from '../../shared/limits';
import { planRound } from '../../shared/loop/plan-round';
import { measureFrom } from '../../shared/loop/simulate';
import { geometricMean, mean } from '../../shared/numerics/statistics';
import type { Sample } from '../../shared/study/sample';
import { markdownTable } from '../markdown';
import { DISTANCE_FLOOR, distancesOf, loadTable, type Part, tuningProblem } from './part';

const PEERS = 'tuning-baselines.csv';
const BUDGETS = [25, 60];
/** The search was not tuned on these. */
const LEFT_OUT = [
  'convolution-a4000',
  'convolution-a6000',
  'storm-wc-beside-rs',
  'storm-wc-beside-sol',
  'mariadb',
  'paper-bayes',
  'paper-media',
  'paper-wordcount',
];

/** Sonde beside its peers, on the tables for which the data folder has their scores. */
export const measureDistance: Part = async (folder, seeds) => {
  const sheet = readSheet(await readText(join(folder, PEERS), LIMITS.tableFileBytes), PEERS);
  const peers = sheet.rows.map(({ cells }) => Object.fromEntries(sheet.header.map((name, at) => [name, cells[at]])));
  const [names, methods] = ['table', 'method'].map((column) => [...new Set(peers.map((peer) => peer[column]))]);
  const peerDistance = (name: string, budget: number, method: string): number =>
    Number(peers.find((row) => row.table === name && Number(row.budget) === budget && row.method === method)?.distance);
  return scoreTables(folder, names, seeds, methods, peerDistance);
};

export const measureLeftOut: Part = (folder, seeds) => scoreTables(folder, LEFT_OUT, seeds);

async function scoreTables(
  folder: string,
  names: readonly string[],
  seeds: readonly number[],
  methods: readonly string[] = [],
  peerDistance: (name: string, budget: number, method: string) => number = () => Number.NaN,
): Promise<string> {
  const rows: { name: string; budget: number; scores: number[] }[] = [];
  for (const name of names) {
    const table = await loadTable(folder, name);
    for (const budget of BUDGETS) {
      console.error(`${name}, ${budget} deployments`);
      const own = mean(seeds.map((seed) => distanceOfStudy(table, budget, seed)));
      const distances = [own, ...methods.map((method) => peerDistance(name, budget, method))];
      const chance = distanceOfRandomSearch(table, budget) + DISTANCE_FLOOR;
      rows.push({ name, budget, scores: distances.map((distance) => (distance + DISTANCE_FLOOR) / chance) });
    }
  }
  const overall = rows[0].scores.map((_, column) => geometricMean(rows.map(({ scores }) => scores[column])));
  return markdownTable(
    ['Table', 'Budget', 'Sonde', ...methods],
    [...rows, { name: 'Geometric mean', budget: '', scores: overall }].map(({ name, budget, scores }) => [
      name,
      String(budget),
      ...scores.map((score) => score.toFixed(3)),
    ]),
  );
}

/** The study is ended once it has deployed the optimum, since the rest could not change its score. */
function distanceOfStudy(table: Table, budget: number, seed: number): number {
  const optimum = table.samples[distancesOf(table, table.samples).indexOf(0)];
  const samples: Sample[] = [];
  const [problem, measure] = [tuningProblem(table, budget, seed), measureFrom(table.samples)];
  for (let plan = planRound(problem, [], undefined); !plan.stop; plan = planRound(problem, samples, plan.state)) {
    samples.push(...plan.choices.map((choice) => ({ ...measure(choice.configuration), ...choice, round: 1 })));
    if (samples.some(({ metrics }) => metrics === optimum.metrics)) break;
  }
  return Math.min(...distancesOf(table, samples));
}

/** The exact expectation, for rows that are drawn without replacement. */
function distanceOfRandomSearch(table: Table, budget: number): number {
  const distances = distancesOf(table, table.samples).sort((left, right) => left - right);
  let [expected, chanceOfNoBetter] = [0, 1];
  for (const [rank, distance] of distances.entries()) {
    const chanceOfDrawing = Math.min(1, budget / (distances.length - rank));
    expected += chanceOfNoBetter * chanceOfDrawing * distance;
    chanceOfNoBetter *= 1 - chanceOfDrawing;
  }
  return expected;
}
