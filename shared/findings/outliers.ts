import { LEAST_WILD_GAP, repeatNoise } from '../advice/refine';
import { encodingFor, hasValue } from '../models/data/observations';
import { toScale } from '../models/data/target';
import { spreadOf } from '../models/model';
import { extent, mean, sum } from '../numerics/statistics';
import { configurationKey } from '../space/dimension';
import type { Row } from '../space/encoding';
import type { Sample } from '../study/sample';
import type { Residuals } from './held-out';
import type { MetricSurface } from './surface';

const WILD_DEVIATIONS = 4;
/** Two samples are neighbours along one dimension if every other with this share of the effects is nearly the same. */
const LEAST_SHARE = 0.05;
/** "Nearly the same", as a fraction of the dimension's range. */
const NEAR = 0.15;
/** A cliff holds this share of the metric's range, and is this many times as steep as an even slope over all of it. */
const LEAST_CLIFF_SHARE = 0.25;
const LEAST_STEEPNESS = 5;
/** It also nearly doubles or halves the metric: this many times the gap within which values are alike. */
const LEAST_CLIFF_TOLERANCES = 4;
/** Before a knee, the last stretch of a line is this many times as steep as the whole. See `npm run bench:tuning`. */
const LEAST_BEND = 3;
/** Cliffs are looked for beside this many samples, those that were hardest to predict. */
const MOST_SURPRISES = 10;

export interface Outliers {
  /** The wildest first, each with what the model expected. */
  readonly wild: readonly { readonly sample: Sample; readonly expected: number }[];
  /** Neighbouring samples on the two sides of a jump, the lower setting first. */
  readonly cliffs: readonly (readonly Sample[])[];
}

interface Placed {
  readonly sample: Sample;
  readonly row: Row;
  readonly value: number;
}

/** A sample in order with its nearest neighbours below and above it in one column. */
interface Line {
  readonly column: number;
  readonly members: readonly Placed[];
}

/**
 * The samples that are far from what the model believes. One that another deployment confirms, that lies between its
 * neighbours or that ends a knee is sound: it is the model that is too smooth to follow a cliff.
 */
export function outliersOf(surface: MetricSurface, residuals: Residuals | undefined): Outliers {
  const neighbourhood = new Neighbourhood(surface);
  const { placed, size } = neighbourhood;
  const { metric, modelled } = surface;
  const beliefs = modelled.predictor.believe(
    metric,
    placed.map(({ sample }) => sample.configuration),
  );
  const wild = beliefs
    .map((belief, at) => {
      const gap = Math.abs(toScale(belief.scale, placed[at].sample.metrics[metric]) - belief.mean);
      const least = Math.max(WILD_DEVIATIONS * spreadOf(belief), LEAST_WILD_GAP * (belief.scale === 'log' ? 1 : size));
      return { ...placed[at], expected: belief.value, excess: gap / least };
    })
    .filter((each) => each.excess > 1 && !neighbourhood.isSound(each))
    .sort((left, right) => right.excess - left.excess);
  const cliffs = (residuals?.residuals ?? [])
    .map((residual, at) => ({ at, surprise: Math.abs(residual) }))
    .sort((left, right) => right.surprise - left.surprise)
    .slice(0, MOST_SURPRISES)
    .flatMap(({ at }) => neighbourhood.cliffsBeside(placed[at]));
  const keyOf = (sides: readonly Sample[]): string => sides.map((each) => configurationKey(each.configuration)).join();
  return { wild, cliffs: [...new Map(cliffs.map((sides) => [keyOf(sides), sides])).values()] };
}

/** The samples of a metric, as they lie beside each other in the dimensions that matter. */
class Neighbourhood {
  readonly placed: readonly Placed[];
  /** The mean of the values' sizes. */
  readonly size: number;
  /** On the surface's scale: closer values are alike, and the range of all. */
  private readonly tolerance: number;
  private readonly range: number;
  /** On that scale too: a smaller jump is no cliff, or may be noise. */
  private readonly leastJump: number;
  /** Indexes of columns: those that matter, and those of them that are numbers. */
  private readonly telling: readonly number[];
  private readonly numbers: readonly number[];

  constructor(private readonly surface: MetricSurface) {
    const { metric, scale, effects, modelled } = surface;
    const { model } = modelled;
    const encoding = encodingFor(model.space, model.samples, model.inputScale);
    this.placed = model.samples
      .filter((sample) => hasValue(sample, metric))
      .map((sample) => ({
        sample,
        row: encoding.encode(sample.configuration),
        value: toScale(scale, sample.metrics[metric]),
      }));
    this.size = mean(this.placed.map(({ sample }) => Math.abs(sample.metrics[metric]))) || 1;
    this.tolerance = (LEAST_WILD_GAP / 2) * (scale === 'log' ? 1 : this.size);
    const [low, high] = extent(this.placed.map(({ value }) => value));
    this.range = high - low;
    const noise = repeatNoise(modelled.sampleGroups.values(), metric, scale) ?? 0;
    this.leastJump = Math.max(LEAST_CLIFF_TOLERANCES * this.tolerance, WILD_DEVIATIONS * noise);
    this.telling = encoding.columns.flatMap(({ axis }, at) => (effects[axis] >= LEAST_SHARE * sum(effects) ? at : []));
    this.numbers = this.telling.filter((at) => encoding.columns[at].kind === 'number');
  }

  isSound(centre: Placed): boolean {
    const { metric, scale, modelled } = this.surface;
    const isAmong = (others: readonly Sample[]): boolean => {
      const values = others
        .filter((other) => other !== centre.sample)
        .map(({ metrics }) => toScale(scale, metrics[metric]));
      const [low, high] = extent(values);
      return centre.value >= low - this.tolerance && centre.value <= high + this.tolerance;
    };
    return (
      isAmong(modelled.groupAt(centre.sample.configuration)?.ok ?? []) ||
      this.linesThrough(centre).some(({ members }) => isAmong(members.map(({ sample }) => sample))) ||
      this.numbers.some((column) => this.endsKnee(centre, column))
    );
  }

  cliffsBeside(centre: Placed): Sample[][] {
    return this.linesThrough(centre).flatMap(({ column, members }) =>
      members.slice(1).flatMap((after, at) => {
        const before = members[at];
        const jump = Math.abs(after.value - before.value);
        const least = Math.max(LEAST_CLIFF_SHARE, LEAST_STEEPNESS * (after.row[column] - before.row[column]));
        const isSteep = jump >= least * this.range && jump >= this.leastJump;
        return isSteep && this.isSound(before) && this.isSound(after) ? [[before.sample, after.sample]] : [];
      }),
    );
  }

  /** Whether it is the last on its line, and those before it already bend ever more steeply its way. */
  private endsKnee(centre: Placed, column: number): boolean {
    const distanceOf = ({ row }: Placed): number => Math.abs(row[column] - centre.row[column]);
    const others = this.inLineWith(centre, column).filter((each) => distanceOf(each) > 0);
    if (new Set(others.map(({ row }) => row[column] > centre.row[column])).size !== 1) return false;
    const [nearest, ...farther] = others.sort((left, right) => distanceOf(left) - distanceOf(right));
    const riseFrom = ({ value }: Placed): number => Math.sign(centre.value - nearest.value) * (nearest.value - value);
    const slopeFrom = (each: Placed): number => riseFrom(each) / (distanceOf(each) - distanceOf(nearest));
    const foot = farther.find((each) => distanceOf(each) > distanceOf(nearest) && riseFrom(each) >= this.tolerance);
    const start = farther[farther.length - 1];
    return foot !== undefined && slopeFrom(start) > 0 && slopeFrom(foot) >= LEAST_BEND * slopeFrom(start);
  }

  private inLineWith(centre: Placed, column: number): Placed[] {
    return this.placed.filter(({ row }) =>
      this.telling.every((at) => at === column || Math.abs(row[at] - centre.row[at]) <= NEAR),
    );
  }

  private linesThrough(centre: Placed): Line[] {
    return this.numbers.map((column) => {
      const offsetOf = ({ row }: Placed): number => row[column] - centre.row[column];
      const line = this.inLineWith(centre, column).sort((left, right) => offsetOf(left) - offsetOf(right));
      const [below, above] = [line.findLast((each) => offsetOf(each) < 0), line.find((each) => offsetOf(each) > 0)];
      return { column, members: [below, centre, above].filter((each) => each !== undefined) };
    });
  }
}
