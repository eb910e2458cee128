import { seriesOf, wholePairs } from '../advice/sample-groups';
import { mean, sum } from '../numerics/statistics';
import { changesFrom, describeConfiguration } from '../space/dimension';
import { LEAST_PAIRS } from '../study/baseline';
import type { PhaseChange } from '../study/phases';
import type { Sample } from '../study/sample';
import type { Problem } from '../study/study';
import { counted, formatSeconds } from '../text/quantities';
import { averageGap, changeOf, type Gap } from '../verdicts/change';
import { isCompared, isMeasured, pairsOf, variantsOf } from '../verdicts/paired/pairs';

/** A smaller change, as a part of the whole run, is within what cutting a trace into rows can cause. */
const LEAST_CHANGE = 0.03;
/** A phase is named if it holds this part of the change. */
const WORTH_NAMING = 0.2;

interface Contrast {
  readonly before: string;
  readonly after: string;
  readonly pairs: readonly (readonly [before: Sample, after: Sample])[];
}

/**
 * Divides a change in the length of the measured step among the phases. `secondsOf` gives a sample's seconds in each.
 * Undefined unless the pairs show a change clearly.
 */
export function explainChange(
  problem: Problem,
  samples: readonly Sample[],
  phaseNames: readonly string[],
  secondsOf: (sample: Sample) => readonly number[] | undefined,
): PhaseChange | undefined {
  const contrast = contrastOf(problem, samples);
  const timed = contrast?.pairs.map((pair) => pair.map(secondsOf)) ?? [];
  // Only the shortest runs lack a trace, so the pairs that are left would not be a fair choice.
  if (!contrast || timed.length < LEAST_PAIRS || timed.flat().includes(undefined)) return undefined;
  const pairs = timed as number[][][];
  const changeIn = (timeOf: (seconds: number[]) => number): Omit<PhaseChange['phases'][number], 'phase'> => {
    const gaps = pairs.map(([before, after]) => timeOf(after) - timeOf(before));
    const { change, low, high } = changeOf(averageGap(gaps, 'absolute') as Gap);
    return { seconds: change, low, high };
  };
  const total = changeIn(sum);
  const size = Math.abs(total.seconds);
  const isLarge = size >= LEAST_CHANGE * mean(pairs.map(([before]) => sum(before)));
  if (phaseNames.length < 2 || total.low * total.high <= 0 || !isLarge) return undefined;
  const phases = phaseNames.map((phase, at) => ({ phase, ...changeIn((seconds) => seconds[at]) }));
  const clear = phases
    .filter(({ seconds, low, high }) => low * high > 0 && Math.abs(seconds) >= WORTH_NAMING * size)
    .sort((left, right) => Math.abs(right.seconds) - Math.abs(left.seconds));
  const parts = clear.map(({ phase, seconds }) => `${describeGap(seconds)} in ${phase}`);
  const opening = `With ${contrast.after}, a run takes ${describeGap(total.seconds)} than ${contrast.before}, on average over ${counted(pairs.length, 'pair')}`;
  const text =
    parts.length > 0 ? `${opening}: ${parts.join(', and ')}.` : `${opening}. They do not show in which phase.`;
  return { seconds: total.seconds, phases, text };
}

function describeGap(seconds: number): string {
  return `${formatSeconds(Number(Math.abs(seconds).toPrecision(2)))} ${seconds > 0 ? 'more' : 'less'}`;
}

/** The two variants of a comparison, or else the baseline and its last challenger. */
function contrastOf(problem: Problem, samples: readonly Sample[]): Contrast | undefined {
  if (isCompared(problem)) {
    const [before, after] = variantsOf(problem).map((value) =>
      describeConfiguration({ [problem.compare.dimension]: value }),
    );
    const pairs = pairsOf(problem, samples).filter(isMeasured);
    return { before: `with ${before}`, after, pairs: pairs.map((pair) => [pair.before, pair.after]) };
  }
  const { baseline } = problem;
  const series = seriesOf(samples).at(-1);
  if (!baseline || !series) return undefined;
  return {
    before: 'at the baseline',
    after: describeConfiguration(changesFrom(baseline, series.configuration)),
    pairs: wholePairs(series).map(({ control, challenger }) => [control, challenger]),
  };
}
