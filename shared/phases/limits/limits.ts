import { evenlyChosen } from '../../numerics/vectors';
import type { Limit } from '../../study/phases';
import { isLimitColumn } from '../../study/trace';
import type { Warning } from '../../study/warnings';
import { visitsOf } from '../base/series';
import { type Observation, RunObserver } from './deployment';
import { neighbourWarnings, risingLoadWarnings, stepBoundWarnings } from './soundness';
import type { Period, ReplicaTrace, Run } from './use';
import { limitOf } from './wording';

export interface LabelledTrace extends ReplicaTrace {
  /** For each row, an index into the phases. */
  readonly labels: Int32Array;
}

export interface Limits {
  /** In the order of the phases. A phase has none when its traces record no waiting, as those of 0.1.0 do not. */
  readonly ofPhases: readonly (Limit | undefined)[];
  readonly overall?: Limit;
  readonly warnings: readonly Warning[];
}

/** The states of threads are seen once a row, so a judgement takes about this many rows where a visit has them. */
const ROWS_PER_PERIOD = 10;
/** Each replica is judged beside all the others, so a large deployment is seen through a few. */
const MOST_SUBJECTS = 12;

/** What limits each phase and the whole measured step, and whether the measurement is sound. */
export function findLimits(runs: readonly Run<LabelledTrace>[], phaseCount: number): Limits {
  const byPhase = Array.from({ length: phaseCount }, (): Observation[] => []);
  const ofStep: Observation[] = [];
  const ofAll: Observation[] = [];
  const recorded = runs.filter((run) => run.some(({ trace }) => trace.columns.some(isLimitColumn)));
  for (const run of recorded) {
    const observer = new RunObserver(run);
    for (const subject of new Set([
      ...run.filter(({ isMeasured }) => isMeasured),
      ...evenlyChosen(run, MOST_SUBJECTS),
    ])) {
      for (const { phase, ...period } of periodsOf(subject)) {
        const observation = observer.observe(subject, period);
        for (const list of [byPhase[phase], ofAll, ...(subject.isMeasured ? [ofStep] : [])]) list.push(observation);
      }
    }
  }
  const limitIfSeen = (observations: Observation[]): Limit | undefined =>
    observations.length > 0 ? limitOf(observations) : undefined;
  return {
    ofPhases: byPhase.map(limitIfSeen),
    overall: limitIfSeen(ofStep),
    warnings: [...stepBoundWarnings(ofStep), ...risingLoadWarnings(recorded), ...neighbourWarnings(ofAll)],
  };
}

/** Each visit, cut into even pieces. */
function periodsOf({ trace: { t }, labels }: LabelledTrace): (Period & { readonly phase: number })[] {
  return visitsOf(labels, [{ from: 0, to: labels.length }]).flatMap(({ from, to }) => {
    const count = Math.max(1, Math.round((to - from) / ROWS_PER_PERIOD));
    const secondsAt = (piece: number): number => t[from + Math.round((piece * (to - from)) / count) - 1] ?? 0;
    return Array.from({ length: count }, (_, piece) => ({
      phase: labels[from],
      fromSeconds: secondsAt(piece),
      toSeconds: secondsAt(piece + 1),
    }));
  });
}
