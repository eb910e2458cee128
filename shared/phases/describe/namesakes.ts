import type { Readings } from '../readings/readings';
import { subjectsOf } from './levels';
import { kindsOf } from './names';
import { profilesOf } from './profile';

/** Two states are separate stages if at least this part of the rarer one's traces have both. */
const TOGETHER_SHARE = 0.5;

/**
 * In runs of one workload, a stage is cpu-heavy at one level in one configuration and at another level in the next.
 * That makes two states but one phase. So states of a kind are joined, unless the same runs pass through both.
 * Returns, for each state, the first state of its group.
 */
export function joinNamesakes(readings: Readings, states: Int32Array, stateCount: number): number[] {
  const profiles = profilesOf(readings, states, stateCount);
  const kinds = kindsOf(subjectsOf(readings.columns, profiles), profiles.length);
  const visited = readings.traces.map(({ from, to }) => new Set(states.subarray(from, to)));
  const leaders = Array.from({ length: stateCount }, (_, state) => state);
  const groups: { kind: string; leader: number; traces: Set<number> }[] = [];
  for (const [at, { state }] of profiles.entries()) {
    const own = visited.flatMap((ofTrace, trace) => (ofTrace.has(state) ? [trace] : []));
    const group = groups.find(
      ({ kind, traces }) =>
        kind === kinds[at] &&
        own.filter((trace) => traces.has(trace)).length < TOGETHER_SHARE * Math.min(own.length, traces.size),
    );
    if (!group) groups.push({ kind: kinds[at], leader: state, traces: new Set(own) });
    else {
      leaders[state] = group.leader;
      for (const trace of own) group.traces.add(trace);
    }
  }
  return leaders;
}
