import { mean, variance } from '../numerics/statistics';
import type { Phase, PhaseFindings } from '../study/phases';
import type { NumberTable } from './base/series';
import { pairingsOf } from './describe/fingerprints';
import type { PhaseModel } from './model';
import type { Readings } from './readings/readings';
import { learningWarnings } from './warnings';

const MOST_COLUMNS = 12;
const MOST_FINGERPRINTS = 20;

export function findingsOf(
  readings: Readings,
  model: PhaseModel,
  demands: NumberTable,
  phasesAsked: number | undefined,
): PhaseFindings {
  const kept = tellingColumns(model);
  return {
    method: model.method,
    traceCount: readings.traces.length,
    rowCount: readings.rowSeconds.length,
    missingReadings: readings.missingReadings,
    gaps: readings.gaps,
    phases: model.phases.map((phase) => ({
      ...phase,
      usage: phase.usage.filter(({ column }) => kept.includes(column)),
    })),
    fingerprints: model.fingerprints.slice(0, MOST_FINGERPRINTS),
    pairings: pairingsOf(model.fingerprints, demands),
    warnings: learningWarnings(readings, model, phasesAsked),
  };
}

/** The columns worth showing. Those that measure a resource come first, and then those that differ most by phase. */
function tellingColumns({ columns, phases }: PhaseModel): string[] {
  return columns
    .map(({ name, resource }) => ({ name, worth: (resource ? 1 : 0) + explainedShare(name, phases) }))
    .sort((left, right) => right.worth - left.worth)
    .slice(0, MOST_COLUMNS)
    .map(({ name }) => name);
}

function explainedShare(name: string, phases: readonly Phase[]): number {
  const usages = phases.flatMap(({ usage }) => usage.filter(({ column }) => column === name));
  const between = variance(usages.map((usage) => usage.mean));
  return between > 0 ? between / (between + mean(usages.map(({ deviation }) => deviation ** 2))) : 0;
}
