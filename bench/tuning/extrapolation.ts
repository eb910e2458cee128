import { predict } from '../../shared/advice/predict';
import type { Table } from '../../shared/formats/table';
import { problemOfTable } from '../../shared/loop/simulate';
import { typicalErrorOf } from '../../shared/models/cross-validation';
import { fitModel } from '../../shared/models/fit-model';
import { Random } from '../../shared/numerics/random';
import { extent, geometricMean, mean, median } from '../../shared/numerics/statistics';
import type { Dimension } from '../../shared/space/dimension';
import type { Sample } from '../../shared/study/sample';
import { formatNumber } from '../../shared/text/quantities';
import { markdownTable } from '../markdown';
import { loadTable, type Part } from './part';

const FITTED_ROWS = 40;

/** The model is fitted up to `edge`, and asked at the table's largest value. With `below`, it is the other way round. */
type Case = readonly [table: string, dimension: string, edge: number, side?: 'below'];

const GROUPS: Readonly<Record<string, readonly Case[]>> = {
  'The six cases that have peers, on which the method was chosen': [
    ['paper-wordcount', 'size_gb', 15],
    ['paper-wordcount', 'nodes', 10],
    ['paper-bayes', 'documents', 1_500_000],
    ['c3o-kmeans', 'instance_count', 6],
    ['tf-cnn', 'training_set_size', 15_000],
    ['hsmgp', 'cores', 1024],
  ],
  'Four more that were used in choosing it': [
    ['paper-media', 'request_rate', 200],
    ['paper-bayes', 'nodes', 12],
    ['hsmgp', 'pre', 3],
    ['storm-wc-beside-rs', 'counters', 6],
  ],
  'Cases that were left out': [
    ['paper-bayes', 'classes', 100],
    ['paper-wordcount', 'cores', 4],
    ['paper-wordcount', 'size_gb', 30, 'below'],
    ['paper-media', 'servers', 4],
    ['c3o-kmeans', 'observations', 150_000_000],
    ['c3o-kmeans', 'k', 5],
    ['tf-cnn', 'n_workers', 16],
    ['storm-wc', 'counters', 6],
    ['dune', 'post', 3],
    ['lrzip', 'level', 6],
    ['mariadb', 'innodbbufferpoolsize', 64],
    ['convolution-a4000', 'block_size_x', 128],
  ],
};

interface Score {
  readonly error: number;
  readonly coverage: number;
  /** The upper end of an interval over its estimate. */
  readonly width: number;
}

/** The error of `predict --extrapolate` far from its samples, and how often its 90% intervals hold. */
export const measureExtrapolation: Part = async (folder, seeds) => {
  const sections: string[] = [];
  for (const [title, cases] of Object.entries(GROUPS)) {
    const rows: { label: string; score: Score }[] = [];
    for (const each of cases) {
      const [name, dimension, edge, side] = each;
      const table = await loadTable(folder, name);
      const label = `\`${name}\`, \`${dimension}\`, ${side ? 'down' : 'up'} to ${formatNumber(edge)}`;
      const scores = seeds.map((seed) => scoreOf(table, each, seed));
      rows.push({ label, score: combine(scores, median) });
    }
    const all = rows.map(({ score }) => score);
    const cells = [...rows, { label: 'All', score: combine(all, geometricMean) }].map(({ label, score }) => [
      label,
      `${(100 * score.error).toFixed(1)}%`,
      `${(100 * score.coverage).toFixed(0)}%`,
      `${score.width.toFixed(2)}×`,
    ]);
    sections.push(`${title}:`, markdownTable(['Table, dimension, fitted', 'MdAPE', 'Covered', 'Upper end'], cells));
  }
  return sections.join('\n\n');
};

function combine(scores: readonly Score[], typical: (values: number[]) => number): Score {
  return {
    error: typical(scores.map(({ error }) => error)),
    coverage: mean(scores.map(({ coverage }) => coverage)),
    width: typical(scores.map(({ width }) => width)),
  };
}

function scoreOf(table: Table, [name, dimension, edge, side]: Case, seed: number): Score {
  const [{ name: metric }] = table.metrics;
  const sign = side ? -1 : 1;
  const placeOf = ({ configuration }: Sample): number => sign * Number(configuration[dimension]);
  const rows = table.samples.filter(({ status }) => status === 'ok');
  const near = rows.filter((row) => placeOf(row) <= sign * edge);
  const [, farthest] = extent(rows.map(placeOf));
  const far = rows.filter((row) => placeOf(row) === farthest);

  const values = [...new Set(near.map((row) => sign * placeOf(row)))].sort((left, right) => left - right);
  const dimensions = table.space.dimensions.map(
    (each): Dimension => (each.name === dimension ? { name: dimension, kind: 'numbers', values } : each),
  );
  const problem = { ...problemOfTable(name, table), space: { dimensions, constraints: [] }, seed };
  const model = fitModel(problem, new Random(seed, 'extrapolation').sample(near, FITTED_ROWS));
  const configurations = far.map(({ configuration }) => configuration);
  const estimates = predict(model, configurations).map(({ metrics }) => metrics[metric]);
  const measured = far.map(({ metrics }) => metrics[metric]);
  const predicted = estimates.map(({ value }) => value);
  return {
    error: typicalErrorOf(measured, predicted),
    coverage: mean(estimates.map(({ low, high }, row) => Number(low <= measured[row] && measured[row] <= high))),
    width: median(estimates.map(({ value, high }) => high / value)),
  };
}
