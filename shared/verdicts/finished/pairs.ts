import { readConfiguration } from '../../advice/configuration';
import type { ModelledSpace } from '../../advice/modelled-space';
import { isInputError } from '../../errors';
import { toScale } from '../../models/data/target';
import { type Belief, spreadOf } from '../../models/model';
import { clamp, mean, median, sum, variance } from '../../numerics/statistics';
import type { Configuration } from '../../space/dimension';
import type { Scale } from '../../space/encoding';
import { repeatsOf } from '../../study/sample';

/** With fewer configurations measured in both studies, the median of their gaps says too little about the noise. */
const LEAST_PAIRS_FOR_NOISE = 4;
/** A model of fewer configurations cannot tell its noise from its shape. */
const LEAST_MODELLED_FOR_NOISE = 8;
/** A scatter that rests on this many single runs is taken to be twice as large. */
const VALUES_THAT_DOUBLE = 8;
/** The median absolute deviation of a standard normal. */
const NORMAL_MAD = 0.6745;
/** The variance of a median of normal values, over that of their mean. */
const MEDIAN_INEFFICIENCY = Math.PI / 2;
/** As a fraction of the metric. Even identical measurements are not taken to be more exact than this. */
const LEAST_NOISE = 0.002;
/**
 * Nothing in two finished studies shows how the machine changed between them. It is taken to drift about as far as
 * single runs scatter. Scatter above this fraction suggests a shared machine, whose neighbours come and go, so the
 * drift then grows faster, up to this many times the scatter. `npm run bench:verdicts` measures the false alarms.
 */
const SHARED_MACHINE_NOISE = 0.1;
const MOST_DRIFT_FACTOR = 2;

export type Studies = readonly [ModelledSpace, ModelledSpace];

/** One configuration in both studies, measured in at least one of them. */
export interface Pair {
  readonly configuration: Configuration;
  readonly before: number;
  /** After less before, on the comparison's scale, and its standard deviation if nothing has changed or drifted. */
  readonly gap: number;
  readonly deviation: number;
  /** Both studies measured it. */
  readonly isShared: boolean;
}

/** The standard deviation of a single run, on the comparison's scale. */
interface Scatter {
  readonly deviation: number;
  readonly freedom: number;
}

export interface Noise {
  /** The standard deviation of the drift between the studies, which all the pairs share. */
  readonly drift: number;
  /** Of the scatter from which both the drift and the pairs' deviations are known. */
  readonly freedom: number;
}

export interface Pairing {
  readonly scale: Scale;
  readonly pairs: readonly Pair[];
  /** Undefined when there are too few runs to show it. */
  readonly noise?: Noise;
}

/** What one study says of one configuration, on the comparison's scale. */
interface Side {
  readonly value: number;
  /** Empty when the value is a prediction. */
  readonly runs: readonly number[];
  /** The model's own figures: of a deployment about the true value, and about the prediction. */
  readonly noise: number;
  readonly spread: number;
}

/**
 * Every configuration that one study measured, and that the other measured or can predict. `unitFactor` turns the
 * later study's values into the earlier one's unit.
 */
export function pairUp(studies: Studies, metric: string, unitFactor: number): Pairing {
  const scale = studies.every(({ model }) => model.fits[metric].target.scale === 'log') ? 'log' : 'linear';
  const measured = studies.flatMap(({ sampleGroups }) => [...sampleGroups].filter(([, { ok }]) => ok.length > 0));
  const known = [...new Map(measured).values()]
    .map(({ configuration }) => configuration)
    .filter((configuration) => studies.every((study) => knows(study, configuration)));
  const before = sidesOf(studies[0], metric, known, scale, 1);
  const after = sidesOf(studies[1], metric, known, scale, unitFactor);
  const gaps = known.map((_, row) => after[row].value - before[row].value);
  const isShared = (row: number): boolean => before[row].runs.length > 0 && after[row].runs.length > 0;
  const sharedGaps = gaps.filter((_, row) => isShared(row));

  // Repeats miss what differs between deployments, so the larger of the two estimates is the noise.
  const ofRepeats = largest([before, after].map(noiseOfRepeats));
  const between = noiseOfDeployments(sharedGaps, [before, after]);
  const ofDeployments = ofRepeats ? between : widened(between ?? noiseOfFewGaps(sharedGaps));
  const seen = largest([ofRepeats, ofDeployments]);
  const size = scale === 'log' ? 1 : mean(before.map(({ value }) => Math.abs(value))) || 1;
  const floor = LEAST_NOISE * size;
  const scatter = Math.max(floor, seen?.deviation ?? 0);
  const drift = scatter * clamp(scatter / size / SHARED_MACHINE_NOISE, 1, MOST_DRIFT_FACTOR);
  const errorOf = ({ runs, spread }: Side): number => {
    if (runs.length === 0) return spread;
    const ofMedian = scatter * Math.sqrt((runs.length > 2 ? MEDIAN_INEFFICIENCY : 1) / runs.length);
    return Math.max(floor, ofMedian, ofDeployments?.deviation ?? 0);
  };
  const pairs = known.map((configuration, row): Pair => {
    // Each measurement also shapes its own study's predictions, so a gap with a prediction counts for half.
    const deviation = Math.hypot(errorOf(before[row]), errorOf(after[row])) * (isShared(row) ? 1 : Math.SQRT2);
    return { configuration, before: before[row].value, gap: gaps[row], deviation, isShared: isShared(row) };
  });
  return { scale, pairs, noise: seen && { drift, freedom: seen.freedom } };
}

function knows(study: ModelledSpace, configuration: Configuration): boolean {
  if (study.groupAt(configuration)?.ok.length) return true;
  try {
    return study.runs([readConfiguration(study.space.dimensions, configuration)])[0];
  } catch (error) {
    if (isInputError(error)) return false;
    throw error;
  }
}

function sidesOf(
  study: ModelledSpace,
  metric: string,
  configurations: readonly Configuration[],
  scale: Scale,
  unitFactor: number,
): Side[] {
  const onScale = (belief: Belief, width: number): number =>
    scale === 'log' ? width : width * unitFactor * (belief.scale === 'log' ? belief.value : 1);
  return study.predictor.believe(metric, configurations).map((belief, row) => {
    const runs = (study.groupAt(configurations[row])?.ok ?? [])
      .flatMap((sample) => (repeatsOf(sample, metric).length > 0 ? repeatsOf(sample, metric) : sample.metrics[metric]))
      .filter((value) => scale === 'linear' || value > 0)
      .map((value) => toScale(scale, unitFactor * value));
    const value = runs.length > 0 ? median(runs) : toScale(scale, unitFactor * belief.value);
    return { value, runs, noise: onScale(belief, belief.noise), spread: onScale(belief, spreadOf(belief)) };
  });
}

function largest(noises: readonly (Scatter | undefined)[]): Scatter | undefined {
  return noises.filter((noise) => noise !== undefined).sort((left, right) => right.deviation - left.deviation)[0];
}

function noiseOfRepeats(sides: readonly Side[]): Scatter | undefined {
  const repeated = sides.map(({ runs }) => runs).filter((runs) => runs.length > 1);
  const freedom = sum(repeated.map((runs) => runs.length - 1));
  const squares = sum(repeated.map((runs) => variance(runs) * runs.length));
  return freedom > 0 ? { deviation: Math.sqrt(squares / freedom), freedom } : undefined;
}

/** The gaps' scatter includes the changes, and a model's noise includes its misfit, so the smaller one is taken. */
function noiseOfDeployments(gaps: readonly number[], studies: readonly (readonly Side[])[]): Scatter | undefined {
  const estimates: Scatter[] = [];
  if (gaps.length >= LEAST_PAIRS_FOR_NOISE) {
    const centre = median(gaps);
    const scatter = median(gaps.map((gap) => Math.abs(gap - centre))) / NORMAL_MAD;
    estimates.push({ deviation: scatter / Math.SQRT2, freedom: gaps.length - 1 });
  }
  const modelled = Math.min(...studies.map((sides) => sides.filter(({ runs }) => runs.length > 0).length));
  if (modelled >= LEAST_MODELLED_FOR_NOISE) {
    const deviation = Math.max(...studies.map((sides) => median(sides.map(({ noise }) => noise))));
    estimates.push({ deviation, freedom: modelled - 1 });
  }
  return estimates.sort((left, right) => left.deviation - right.deviation)[0];
}

function noiseOfFewGaps(gaps: readonly number[]): Scatter | undefined {
  const freedom = gaps.length - 1;
  return freedom > 0 ? { deviation: Math.sqrt((variance(gaps) * gaps.length) / freedom / 2), freedom } : undefined;
}

/** Without repeats to check it, a few values may all come from one calm spell of the machine. */
function widened(scatter: Scatter | undefined): Scatter | undefined {
  return scatter && { ...scatter, deviation: scatter.deviation * (1 + VALUES_THAT_DOUBLE / (scatter.freedom + 1)) };
}
