import { examinePriors } from '../../shared/findings/prior-trust';
import type { Table } from '../../shared/formats/table';
import { priorOfStudy } from '../../shared/loop/priors';
import { measureFrom, simulate, unseenErrors } from '../../shared/loop/simulate';
import { fitModel } from '../../shared/models/fit-model';
import { Random } from '../../shared/numerics/random';
import { geometricMean, mean, median } from '../../shared/numerics/statistics';
import { Space } from '../../shared/space/space';
import type { Sample } from '../../shared/study/sample';
import type { Problem } from '../../shared/study/study';
import { markdownTable } from '../markdown';
import { DISTANCE_FLOOR, distancesOf, loadTable, type Part, tuningProblem } from './part';

const EARLIER_ROWS = 100;
const DEPLOYMENTS = 15;
const ARMS = ['alone', 'prior', 'shuffled'] as const;

/** A table, or its rows with one value of a dimension, which is then no choice. */
type Side = string | readonly [table: string, dimension: string, value: number | string];

const GROUPS: Readonly<Record<string, readonly (readonly [from: Side, to: Side])[]>> = {
  'The four pairs that have a peer, on which the method was chosen': [
    ['storm-wc-beside-rs', 'storm-wc-beside-sol'],
    ['convolution-a4000', 'convolution-a6000'],
    ['convolution-a4000', 'convolution-a100'],
    ['convolution-a4000', 'convolution-mi250x'],
  ],
  'Pairs that were left out': [
    ['storm-wc-beside-sol', 'storm-wc-beside-rs'],
    ['convolution-a100', 'convolution-a4000'],
    ['convolution-mi250x', 'convolution-a6000'],
    [
      ['tf-cnn', 'training_set_size', 6000],
      ['tf-cnn', 'training_set_size', 60_000],
    ],
    [
      ['hsmgp', 'cores', 64],
      ['hsmgp', 'cores', 4096],
    ],
    [
      ['paper-bayes', 'documents', 500_000],
      ['paper-bayes', 'documents', 2_500_000],
    ],
  ],
};

interface Score {
  /** Of a study with a goal. */
  readonly distance: number;
  /** The MdAPE of a study without one, on the rows that it never saw. */
  readonly error: number;
  /** The share of those studies that called the prior trusted, or contradicted. */
  readonly verdicts: number;
}

/** Short studies alone, with a related study as their prior, and with that study's values shuffled among its rows. */
export const measurePriors: Part = async (folder, seeds) => {
  const sections: string[] = [];
  for (const [title, pairs] of Object.entries(GROUPS)) {
    const rows: { label: string; scores: Score[] }[] = [];
    for (const pair of pairs) {
      const label = pair
        .map((side) => (typeof side === 'string' ? `\`${side}\`` : `\`${side[0]}\` at ${side[2]}`))
        .join(' → ');
      console.error(label);
      const [from, to] = [await loadSide(folder, pair[0]), await loadSide(folder, pair[1])];
      const scores = ARMS.map((arm) => {
        const runs = seeds.map((seed) => scoreOf(from, to, arm, seed));
        const all = (key: keyof Score): number[] => runs.map((run) => run[key]);
        return { distance: mean(all('distance')), error: median(all('error')), verdicts: mean(all('verdicts')) };
      });
      rows.push({ label, scores });
    }
    const ratios = (key: 'error' | 'distance', floor = 0): string =>
      ARMS.map(
        (_, arm) =>
          `${geometricMean(rows.map(({ scores }) => (scores[arm][key] + floor) / (scores[0][key] + floor))).toFixed(2)}×`,
      ).join(', ');
    const cells = rows.map(({ label, scores }) => [
      label,
      scores.map(({ error }) => (100 * error).toFixed(1)).join(', '),
      scores.map(({ distance }) => distance.toFixed(3)).join(', '),
      scores
        .slice(1)
        .map(({ verdicts }) => `${Math.round(100 * verdicts)}%`)
        .join(', '),
    ]);
    const header = [
      'From → to',
      'MdAPE: alone, prior, shuffled',
      'Distance, likewise',
      'Given a verdict: prior, shuffled',
    ];
    sections.push(
      `${title}:`,
      markdownTable(header, [...cells, ['Against alone', ratios('error'), ratios('distance', DISTANCE_FLOOR), '']]),
    );
  }
  return sections.join('\n\n');
};

async function loadSide(folder: string, side: Side): Promise<Table> {
  if (typeof side === 'string') return loadTable(folder, side);
  const [name, dimension, value] = side;
  const table = await loadTable(folder, name);
  const samples = table.samples.filter(({ configuration }) => configuration[dimension] === value);
  const space = new Space(table.space);
  const points = space.validPointsOf(samples.map(({ configuration }) => configuration));
  return { ...table, samples, space: { ...table.space, points } };
}

function scoreOf(from: Table, to: Table, arm: (typeof ARMS)[number], seed: number): Score {
  const alone = tuningProblem(to, DEPLOYMENTS, seed);
  const random = new Random(seed, 'earlier');
  const rows = random.sample(from.samples, EARLIER_ROWS);
  const outcomes = arm === 'shuffled' ? random.shuffle([...rows]) : rows;
  const samples = rows.map(({ configuration }, row): Sample => ({ ...outcomes[row], configuration }));
  const tuning = arm === 'alone' ? alone : { ...alone, priors: [priorOfStudy(alone, arm, { ...from, samples })] };
  const mapping: Problem = { ...tuning, goal: undefined };
  const measure = measureFrom(to.samples);
  const model = fitModel(mapping, simulate(mapping, measure).samples);
  const [metric] = to.metrics;
  const verdict = examinePriors(mapping, model, metric)?.priors[0].verdict ?? 'unproven';
  return {
    distance: Math.min(...distancesOf(to, simulate(tuning, measure).samples)),
    error: unseenErrors(model, to.samples)[metric.name],
    verdicts: Number(verdict !== 'unproven'),
  };
}
