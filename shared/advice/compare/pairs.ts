import { isInputError } from '../../errors';
import { toScale } from '../../models/data/target';
import { type Belief, spreadOf } from '../../models/model';
import { mean, median } from '../../numerics/statistics';
import type { Configuration } from '../../space/dimension';
import type { Scale } from '../../space/encoding';
import { readConfiguration } from '../configuration';
import type { ModelledSpace } from '../modelled-space';
import { repeatVariances } from '../refine';
import { valuesOf } from '../sample-groups';

/** With fewer configurations measured in both studies, their gaps say too little about the noise. */
const LEAST_PAIRS_FOR_NOISE = 4;
/** The median absolute deviation of a standard normal. */
const NORMAL_MAD = 0.6745;
/** As a fraction of the metric. Even identical measurements are not taken to be more exact than this. */
const LEAST_NOISE = 0.002;

export type Studies = readonly [ModelledSpace, ModelledSpace];

/** One configuration in both studies, measured in at least one of them. */
export interface Pair {
  readonly configuration: Configuration;
  readonly before: number;
  readonly after: number;
  /** After less before, on the comparison's scale, and its standard deviation if nothing has changed. */
  readonly gap: number;
  readonly deviation: number;
  /** Present when both measured it: the deviation against which its gap is judged alone. */
  readonly deviationAlone?: number;
}

interface Side {
  readonly value: number;
  readonly deviation: number;
  readonly isMeasured: boolean;
}

/** Every configuration that one study measured, and that the other measured or can predict. */
export function pairUp(studies: Studies, metric: string): { scale: Scale; pairs: Pair[] } {
  const scale = studies.every(({ model }) => model.fits[metric].target.scale === 'log') ? 'log' : 'linear';
  const measured = studies.flatMap(({ sampleGroups }) => [...sampleGroups].filter(([, { ok }]) => ok.length > 0));
  const known = [...new Map(measured).values()]
    .map(({ configuration }) => configuration)
    .filter((configuration) => studies.every((study) => knows(study, configuration)));
  const [before, after] = studies.map((study) => sidesOf(study, metric, known, scale));
  const gaps = known.map((_, row) => toScale(scale, after[row].value) - toScale(scale, before[row].value));
  const isShared = (row: number): boolean => before[row].isMeasured && after[row].isMeasured;
  const floor = LEAST_NOISE * (scale === 'log' ? 1 : mean(before.map(({ value }) => Math.abs(value))) || 1);
  const seen = scatterOfGaps(gaps.filter((_, row) => isShared(row))) ?? scatterOfRepeats(studies, metric, scale);

  const pairs = known.map((configuration, row): Pair => {
    const modelled = Math.hypot(before[row].deviation, after[row].deviation);
    const pair = { configuration, before: before[row].value, after: after[row].value, gap: gaps[row] };
    // Each measurement also shapes its own study's predictions, so such gaps count for half.
    if (!isShared(row)) return { ...pair, deviation: Math.max(floor, Math.SQRT2 * modelled) };
    // A model's noise includes its misfit, and the gaps' scatter includes the changes: each errs on the high side.
    const deviation = Math.max(floor, Math.min(modelled, seen ?? modelled));
    return { ...pair, deviation, deviationAlone: Math.max(floor, seen ?? modelled) };
  });
  return { scale, pairs };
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

function sidesOf(study: ModelledSpace, metric: string, configurations: readonly Configuration[], scale: Scale): Side[] {
  const onScale = (belief: Belief, width: number): number => (belief.scale === scale ? width : width * belief.value);
  return study.predictor.believe(metric, configurations).map((belief, row) => {
    const ok = study.groupAt(configurations[row])?.ok ?? [];
    return ok.length > 0
      ? { value: median(valuesOf(ok, metric)), deviation: onScale(belief, belief.noise), isMeasured: true }
      : { value: belief.value, deviation: onScale(belief, spreadOf(belief)), isMeasured: false };
  });
}

/** Widened for how little a few gaps tell. */
function scatterOfGaps(gaps: readonly number[]): number | undefined {
  if (gaps.length < LEAST_PAIRS_FOR_NOISE) return undefined;
  const centre = median(gaps);
  return (median(gaps.map((gap) => Math.abs(gap - centre))) / NORMAL_MAD) * (1 + 8 / gaps.length);
}

/** The deviation of a gap between two single runs. */
function scatterOfRepeats(studies: readonly ModelledSpace[], metric: string, scale: Scale): number | undefined {
  const variances = studies.flatMap(({ model }) => repeatVariances(model.samples, metric, scale));
  return variances.length > 0 ? Math.sqrt(2 * mean(variances)) : undefined;
}
