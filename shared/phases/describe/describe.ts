import { mean, sum } from '../../numerics/statistics';
import type { Phase } from '../../study/phases';
import type { Readings } from '../readings/readings';
import type { Table } from '../series';
import { subjectsOf } from './levels';
import { namePhases } from './names';
import { joinNamesakes } from './namesakes';
import { type Profile, profilesOf } from './profile';

export interface Description {
  readonly phases: readonly Phase[];
  /** In the order of the phases. */
  readonly profiles: readonly Profile[];
  /** phases × resources, from 0 to 1. */
  readonly demands: Table;
  /** -1 for a state that has no rows. */
  readonly phaseOfState: readonly number[];
}

/** Turns the states that have rows into named phases. */
export function describePhases(
  readings: Readings,
  states: Int32Array,
  stateCount: number,
  joinsNamesakes: boolean,
): Description {
  const leaders = joinsNamesakes
    ? joinNamesakes(readings, states, stateCount)
    : Array.from({ length: stateCount }, (_, state) => state);
  const unordered = profilesOf(
    readings,
    states.map((state) => leaders[state]),
    stateCount,
  );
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
