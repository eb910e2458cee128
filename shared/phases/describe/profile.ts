import type { Usage } from '../../study/phases';
import type { Column } from '../../study/trace';
import { visitsOf } from '../base/series';
import type { Readings } from '../readings/readings';

/** What the readings show of one state, before it has a name. */
export interface StateProfile {
  readonly state: number;
  readonly usage: readonly Usage[];
  readonly visitSeconds: readonly number[];
  /** By state: how often that one came next. */
  readonly successors: readonly number[];
}

/** One for each state that has rows. */
export function profilesOf(readings: Readings, labels: Int32Array, states: number): StateProfile[] {
  const usages = readings.columns.map((column) => usageByState(column, labels, states));
  const profiles = Array.from({ length: states }, (_, state) => ({
    state,
    usage: usages.flatMap((byState) => byState[state] ?? []),
    visitSeconds: [] as number[],
    successors: new Array<number>(states).fill(0),
  }));
  for (const trace of readings.traces) {
    for (const { from, to } of visitsOf(labels, [trace])) {
      const profile = profiles[labels[from]];
      profile.visitSeconds.push(readings.rowSeconds.subarray(from, to).reduce((total, seconds) => total + seconds));
      if (to < trace.to) profile.successors[labels[to]]++;
    }
  }
  return profiles.filter(({ visitSeconds }) => visitSeconds.length > 0);
}

/** This uses Welford's method, which stays precise when the mean is large. */
function usageByState({ name, values }: Column, labels: Int32Array, states: number): (Usage | undefined)[] {
  const moments = Array.from({ length: states }, () => ({
    count: 0,
    mean: 0,
    squares: 0,
    peak: Number.NEGATIVE_INFINITY,
  }));
  for (let row = 0; row < labels.length; row++) {
    const value = values[row];
    if (Number.isNaN(value)) continue;
    const own = moments[labels[row]];
    const departure = value - own.mean;
    own.mean += departure / ++own.count;
    own.squares += departure * (value - own.mean);
    own.peak = Math.max(own.peak, value);
  }
  return moments.map(({ count, mean, squares, peak }) =>
    count > 0 ? { column: name, mean, deviation: Math.sqrt(squares / count), peak } : undefined,
  );
}
