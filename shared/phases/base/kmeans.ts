import { drawByWeight, type Random } from '../../numerics/random';
import { sum } from '../../numerics/statistics';
import { rowCountOf, rowOf, type Series } from './series';

export interface Clustering {
  /** Fewer than were asked for, if there are fewer distinct rows. */
  readonly centres: number[][];
  readonly labels: Int32Array;
  /** The sum of squared distances from the rows to their centres. */
  readonly inertia: number;
}

/** Lloyd's algorithm, from the seeding of k-means++ (Arthur and Vassilvitskii, 2007). */
export function kMeans(points: Series, count: number, mostPasses: number, random: Random): Clustering {
  let clustering = seed(points, count, random);
  for (let pass = 0; pass < mostPasses; pass++) {
    const next = assign(points, meansOf(points, clustering));
    if (next.inertia >= clustering.inertia) break;
    clustering = next;
  }
  return clustering;
}

/** Gives the centre every row that is nearer to it than to the row's own centre. */
function claim(
  points: Series,
  centre: readonly number[],
  label: number,
  labels: Int32Array,
  distances: Float64Array,
): void {
  const { values, width } = points;
  for (let row = 0; row < labels.length; row++) {
    let distance = 0;
    for (let column = 0; column < width; column++) {
      const difference = values[row * width + column] - centre[column];
      distance += difference * difference;
    }
    if (distance < distances[row]) {
      distances[row] = distance;
      labels[row] = label;
    }
  }
}

function seed(points: Series, count: number, random: Random): Clustering {
  const labels = new Int32Array(rowCountOf(points));
  const distances = new Float64Array(labels.length).fill(Number.POSITIVE_INFINITY);
  const centres: number[][] = [];
  do {
    const row = centres.length === 0 ? random.below(labels.length) : drawByWeight(distances, random);
    const centre = Array.from(rowOf(points, row));
    claim(points, centre, centres.length, labels, distances);
    centres.push(centre);
  } while (centres.length < count && sum(distances) > 0);
  return { centres, labels, inertia: sum(distances) };
}

function assign(points: Series, centres: number[][]): Clustering {
  const labels = new Int32Array(rowCountOf(points));
  const distances = new Float64Array(labels.length).fill(Number.POSITIVE_INFINITY);
  for (const [label, centre] of centres.entries()) claim(points, centre, label, labels, distances);
  return { centres, labels, inertia: sum(distances) };
}

function meansOf({ values, width }: Series, { centres, labels }: Clustering): number[][] {
  const totals = centres.map(() => new Float64Array(width));
  const counts = new Int32Array(centres.length);
  for (let row = 0; row < labels.length; row++) {
    const total = totals[labels[row]];
    counts[labels[row]]++;
    for (let column = 0; column < width; column++) total[column] += values[row * width + column];
  }
  return centres.map((centre, label) =>
    counts[label] ? Array.from(totals[label], (total) => total / counts[label]) : centre,
  );
}
