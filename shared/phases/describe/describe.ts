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

export interface Naming {
  /** The traces are runs of one workload, so a phase's place in the run means something. */
  readonly isOneWorkload?: boolean;
  readonly joinsNamesakes?: boolean;
  /** The readings that names follow from, where those differ from the ones that are reported. */
  readonly undisturbed?: Readings;
}

/** Turns the states that have rows into named phases. */
export function describePhases(
  readings: Readings,
  states: Int32Array,
  stateCount: number,
  { isOneWorkload, joinsNamesakes, undisturbed = readings }: Naming = {},
): DescribedPhases {
  const leaders = joinsNamesakes ? joinNamesakes(undisturbed, states, stateCount) : indexesBelow(stateCount);
  const joined = states.map((state) => leaders[state]);
  const unordered = profilesOf(readings, joined, stateCount);
  const subjects = subjectsOf(
    readings.columns,
    undisturbed === readings ? unordered : profilesOf(undisturbed, joined, stateCount),
  );
  const places = isOneWorkload ? placesOf(readings, joined, unordered) : undefined;
  const named = namePhases(subjects, unordered.length, places);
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

/** Where in a run each state's rows lie on average, from 0 at its start to 1 at its end. */
function placesOf({ traces }: Readings, states: Int32Array, profiles: readonly StateProfile[]): number[] {
  const places = new Float64Array(states.length);
  for (const { from, to } of traces)
    for (let row = from; row < to; row++) places[row] = (row + 0.5 - from) / (to - from);
  return profiles.map(({ state }) => mean(places.filter((_, row) => states[row] === state)));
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
  const places = placesOf(readings, states, profiles);
  const leaders = indexesBelow(stateCount);
  const groups: { kind: string; leader: number; place: number; traces: Set<number> }[] = [];
  for (const [at, { state }] of profiles.entries()) {
    const own = visited.flatMap((ofTrace, trace) => (ofTrace.has(state) ? [trace] : []));
    const nearestFirst = groups.toSorted(
      (left, right) => Math.abs(left.place - places[at]) - Math.abs(right.place - places[at]),
    );
    const group = nearestFirst.find(
      ({ kind, traces }) =>
        kind === kinds[at] &&
        own.filter((trace) => traces.has(trace)).length < TOGETHER_SHARE * Math.min(own.length, traces.size),
    );
    if (!group) groups.push({ kind: kinds[at], leader: state, place: places[at], traces: new Set(own) });
    else {
      leaders[state] = group.leader;
      for (const trace of own) group.traces.add(trace);
    }
  }
  return leaders;
}
