import { median } from '../../numerics/statistics';
import type { Span } from '../base/series';

/** How a trace's rows lie in time. */
export interface Timing {
  /** The usual time from one row to the next. */
  readonly stepSeconds: number;
  /** How long each row stands for. A row before a gap, or the last, stands for a usual step. */
  readonly rowSeconds: Float64Array;
  /** The stretches between gaps. */
  readonly runs: readonly Span[];
}

/** A pause of more than this many usual steps is a gap, so that a dropped row or two is not. */
const GAP_STEPS = 3.5;
/** The steps on each side of a pause that it is compared with. */
const NEARBY_STEPS = 5;

export function timingOf(t: Float64Array): Timing {
  const steps = t.subarray(1).map((time, row) => Math.max(0, time - t[row]) || 0);
  const stepSeconds = usualStep(steps, 1);
  const rowSeconds = new Float64Array(t.length);
  const runs: Span[] = [];
  for (let row = 0, from = 0; row < t.length; row++) {
    const isLast = row === steps.length;
    rowSeconds[row] = isLast ? stepSeconds : steps[row];
    if (!isLast && steps[row] <= GAP_STEPS * stepSeconds) continue;
    // A recorder may slow down as a run goes on, so a gap must stand out from its neighbours too.
    const nearby = usualStep(steps.subarray(Math.max(0, row - NEARBY_STEPS), row + NEARBY_STEPS + 1), stepSeconds);
    if (!isLast && steps[row] <= GAP_STEPS * nearby) continue;
    rowSeconds[row] = nearby;
    runs.push({ from, to: row + 1 });
    from = row + 1;
  }
  return { stepSeconds, rowSeconds, runs };
}

function usualStep(steps: Float64Array, fallback: number): number {
  const forward = steps.filter((step) => step > 0 && Number.isFinite(step));
  return forward.length > 0 ? median(forward) : fallback;
}

/** A trace's seconds in each phase. Gaps in its clock count toward none. */
export function secondsInPhases(t: Float64Array, labels: Int32Array, phaseCount: number): number[] {
  const { rowSeconds } = timingOf(t);
  const seconds = new Array<number>(phaseCount).fill(0);
  for (let row = 0; row < labels.length; row++) seconds[labels[row]] += rowSeconds[row];
  return seconds;
}
