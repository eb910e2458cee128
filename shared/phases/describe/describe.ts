import { mean, sum } from '../../numerics/statistics';
import { indexesBelow } from '../../numerics/vectors';
import type { Phase } from '../../study/phases';
import type { NumberTable } from '../base/series';
import type { Readings } from '../readings/readings';
import { profilesOf, type StateProfile, subjectsOf } from './levels';
import { draftsOf, namePhases } from './names';

export interface DescribedPhases {
  readonly phases: readonly Phase[];
  /** In the order of the phases. */
  readonly profiles: readonly StateProfile[];
  /** phases × resources, from 0 to 1. */
  readonly demands: NumberTable;
  /** -1 for a state that has no rows. */
  readonly phaseOfState: readonly number[];
}

/** Turns the states that have rows into named phases. */
export function describePhases(
  readings: Readings,
  states: Int32Array,
  stateCount: number,
  joinsNamesakes: boolean,
): DescribedPhases {
  const leaders = joinsNamesakes ? joinNamesakes(readings, states, stateCount) : indexesBelow(stateCount);
  const joined = states.map((state) => leaders[state]);
  const unordered = profilesOf(readings, joined, stateCount);
  const subjects = subjectsOf(readings.columns, unordered);
  const named = namePhases(subjects, unordered.length);
  const profiles = named.map(({ index }) => unordered[index]);
  const totalSeconds = sum(readings.rowSeconds);
  const phases = named.map(({ index, ...naming }): Phase => {
    const { usage, visitSeconds, successors } = unordered[index];
    const transitions = profiles.flatMap(({ state }, next) =>
      successors[state] > 0 ? [[named[next].name, successors[state] / sum(successors)] as const] : [],
    );
    return {
      ...naming,
      share: sum(visitSeconds) / totalSeconds,
      visits: visitSeconds.length,
      meanSeconds: mean(visitSeconds),
      usage,
      transitions: Object.fromEntries(transitions),
    };
  });
  const resources = subjects.filter(({ resource }) => resource);
  return {
    phases,
    profiles,
    phaseOfState: leaders.map((leader) => profiles.findIndex(({ state }) => state === leader)),
    demands: named.map(({ index }) => resources.map(({ levels }) => levels[index])),
  };
}

/** Two states are separate stages if at least this part of the rarer one's traces have both. */
const TOGETHER_SHARE = 0.5;

/**
 * In runs of one workload, a stage is cpu-heavy at one level in one configuration and at another level in the next.
 * That makes two states but one phase. So states of a kind are joined, unless the same runs pass through both.
 * Returns, for each state, the first state of its group.
 */
function joinNamesakes(readings: Readings, states: Int32Array, stateCount: number): number[] {
  const profiles = profilesOf(readings, states, stateCount);
  const kinds = draftsOf(subjectsOf(readings.columns, profiles), profiles.length).map(({ name }) => name);
  const visited = readings.traces.map(({ from, to }) => new Set(states.subarray(from, to)));
  const leaders = indexesBelow(stateCount);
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
