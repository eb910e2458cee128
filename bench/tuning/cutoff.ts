import { cutoffFor } from '../../shared/advice/cutoff';
import type { Table } from '../../shared/formats/table';
import { measureFrom, simulate } from '../../shared/loop/simulate';
import { geometricMean, mean, sum } from '../../shared/numerics/statistics';
import { stopSeconds, WALL_TIME } from '../../shared/study/cutoff';
import type { Measurement, Sample } from '../../shared/study/sample';
import type { Goal } from '../../shared/study/study';
import { markdownTable } from '../markdown';
import { DISTANCE_FLOOR, distancesOf, loadTable, type Part, tuningProblem } from './part';

/** The tables whose metric is the time of a run. */
const TABLES = ['hsmgp', 'lrzip', 'dune', 'c3o-kmeans', 'paper-bayes', 'convolution-a4000'];
const BUDGET = 30;
const CUTOFF = 3;
/** Each table is scaled so that its best run takes this long, and the grace for very short runs plays no part. */
const BEST_SECONDS = 60;

/** What the search is told of a run that was stopped after so many seconds. */
const TREATMENTS: Readonly<Record<string, ((seconds: number) => Measurement) | undefined>> = {
  'No cutoff': undefined,
  Bound: (seconds) => ({ status: 'cutoff', metrics: {}, repeats: {}, timeoutSeconds: seconds }),
  Value: (seconds) => ({ status: 'ok', metrics: { [WALL_TIME]: seconds }, repeats: {} }),
  Failure: () => ({ status: 'failed', metrics: {}, repeats: {} }),
};

interface Score {
  /** In runs of the best configuration. */
  readonly time: number;
  readonly distance: number;
}

/** What a cutoff saves, and what it costs in distance from the optimum, beside two simpler ways to model it. */
export const measureCutoff: Part = async (folder, seeds) => {
  const rows: { name: string; scores: Score[] }[] = [];
  for (const name of TABLES) {
    console.error(name);
    const table = inSeconds(await loadTable(folder, name));
    const scores = Object.values(TREATMENTS).map((treat) => {
      const studies = seeds.map((seed) => scoreOfStudy(table, seed, treat));
      return { time: mean(studies.map(({ time }) => time)), distance: mean(studies.map(({ distance }) => distance)) };
    });
    rows.push({ name, scores });
  }
  const overall = rows[0].scores.map((_, at) => ({
    time: geometricMean(rows.map(({ scores }) => scores[at].time)),
    distance: geometricMean(rows.map(({ scores }) => scores[at].distance + DISTANCE_FLOOR)) - DISTANCE_FLOOR,
  }));
  return markdownTable(
    ['Table', ...Object.keys(TREATMENTS).map((treatment) => `${treatment}: time; distance`)],
    [...rows, { name: 'Geometric mean', scores: overall }].map(({ name, scores }) => [
      name,
      ...scores.map(({ time, distance }) => `${time.toFixed(0)}; ${distance.toFixed(3)}`),
    ]),
  );
};

function inSeconds(table: Table): Table {
  const [{ name }] = table.metrics;
  const best = Math.min(...table.samples.flatMap(({ metrics }) => metrics[name] ?? []));
  const samples = table.samples.map((row) =>
    row.status === 'ok'
      ? { ...row, metrics: { [WALL_TIME]: (BEST_SECONDS * row.metrics[name]) / best }, repeats: {} }
      : row,
  );
  return { ...table, metrics: [{ name: WALL_TIME, better: 'lower' }], samples };
}

function scoreOfStudy(table: Table, seed: number, treat?: (seconds: number) => Measurement): Score {
  const plain = tuningProblem(table, BUDGET, seed);
  const problem = { ...plain, goal: { ...(plain.goal as Goal), cutoff: CUTOFF } };
  const lookUp = measureFrom(table.samples);
  const finished: Sample[] = [];
  const seconds: number[] = [];
  simulate(problem, (configuration) => {
    const choice = { configuration, purpose: 'explore', round: 0 } as const;
    const row = lookUp(configuration);
    const cutoff = treat && cutoffFor(problem, finished, choice);
    const limit = cutoff ? stopSeconds(cutoff, []) : Number.POSITIVE_INFINITY;
    seconds.push(Math.min(limit, row.metrics[WALL_TIME] ?? 0));
    if (treat && row.metrics[WALL_TIME] > limit) return treat(limit);
    finished.push({ ...row, ...choice });
    return row;
  });
  return { time: sum(seconds) / BEST_SECONDS, distance: Math.min(...distancesOf(table, finished)) };
}
