import { InputError } from '../errors';
import { mean, quantile, variance } from '../numerics/statistics';
import { checkedSettings } from '../study/file/phase-settings';
import type { LearningSettings, Phase, PhaseFindings } from '../study/phases';
import { DEFAULT_SEED } from '../study/study';
import type { Column, Trace } from '../study/trace';
import { counted } from '../text/quantities';
import { Checkpointer, digestOf, type LearningHooks } from './base/checkpoints';
import { PHASE_MODEL_FORMAT, PHASE_MODEL_VERSION, type PhaseModel } from './base/model';
import { describePhases } from './describe/describe';
import { fingerprintsOf, pairingsOf } from './describe/fingerprints';
import { trainColumns } from './forecast/forecaster';
import { withStates } from './hmm/hmm';
import { DEFAULT_METHOD, findStates } from './methods/find-states';
import { type Readings, readingsOf } from './readings/readings';
import { learningWarnings } from './warnings';

export interface LearnedPhases {
  readonly model: PhaseModel;
  /** For each trace and row, an index into the phases. */
  readonly labels: Int32Array[];
  readonly findings: PhaseFindings;
}

const FEWEST_ROWS = 10;
const VISIT_QUANTILES = 20;
const MOST_COLUMNS = 12;
const MOST_FINGERPRINTS = 20;

/** Finds the phases that the traces have in common. The same input always gives the same model. */
export function learnPhases(
  traces: readonly Trace[],
  given: LearningSettings,
  hooks: LearningHooks = {},
): LearnedPhases {
  const settings = checkedSettings(given);
  const { method = DEFAULT_METHOD, seed = DEFAULT_SEED } = settings;
  const readings = readingsOf(traces);
  requireEnough(readings);
  const undisturbed = undisturbedReadings(traces) ?? readings;
  const checkpoints = new Checkpointer(hooks, digestOfInput(undisturbed, settings));
  const { encoding, labeller, states } = findStates(undisturbed, { ...settings, seed, checkpoints });
  const joinsNamesakes = Boolean(settings.isOneWorkload) && settings.phases === undefined;
  const stateCount = labeller.hmm.logStart.length;
  const { phases, profiles, demands, phaseOfState } = describePhases(readings, states, stateCount, {
    joinsNamesakes,
    isOneWorkload: settings.isOneWorkload,
    undisturbed,
  });
  const labels = states.map((state) => phaseOfState[state]);
  const usedStates = [...new Set(states)].sort((left, right) => left - right);
  const clock = given.countsRows && { countsRows: true };
  const model: PhaseModel = {
    format: PHASE_MODEL_FORMAT,
    version: PHASE_MODEL_VERSION,
    method,
    phases,
    fingerprints: fingerprintsOf(readings, labels, phases.length),
    stepSeconds: readings.stepSeconds,
    ...clock,
    visitSeconds: profiles.map(({ visitSeconds }) => quantilesOf(visitSeconds)),
    columns: trainColumns(readings, seed, checkpoints),
    encoding,
    labeller: { ...labeller, hmm: withStates(labeller.hmm, usedStates) },
    phaseOfState: usedStates.map((state) => phaseOfState[state]),
  };
  const shown = tellingColumns(model);
  const findings: PhaseFindings = {
    method,
    traceCount: readings.traces.length,
    rowCount: readings.rowSeconds.length,
    ...clock,
    missingReadings: readings.missingReadings,
    gaps: readings.gaps,
    phases: phases.map((phase) => ({ ...phase, usage: phase.usage.filter(({ column }) => shown.includes(column)) })),
    fingerprints: model.fingerprints.slice(0, MOST_FINGERPRINTS),
    pairings: pairingsOf(model.fingerprints, demands),
    warnings: learningWarnings(readings, model, settings.phases),
  };
  return { model, labels: readings.traces.map(({ from, to }) => labels.slice(from, to)), findings };
}

function undisturbedReadings(traces: readonly Trace[]): Readings | undefined {
  if (!traces.some(({ columns }) => columns.some(({ undisturbed }) => undisturbed))) return undefined;
  const inPlace = (column: Column): Column => ({ ...column, values: column.undisturbed ?? column.values });
  return readingsOf(traces.map((trace) => ({ ...trace, columns: trace.columns.map(inPlace) })));
}

function requireEnough({ rowSeconds, columns }: Readings): void {
  if (rowSeconds.length < FEWEST_ROWS) {
    throw new InputError(
      `The traces hold ${counted(rowSeconds.length, 'row')} in all, and finding phases takes at least ${FEWEST_ROWS}. Record for longer, or more often.`,
    );
  }
  if (!columns.some(({ values }) => values.some(Number.isFinite))) {
    throw new InputError(
      'The traces hold no readings: every cell is blank, or -1 for "not available". Check what recorded them.',
    );
  }
}

function digestOfInput({ columns, runs, traces }: Readings, settings: LearningSettings): number {
  const outline = [PHASE_MODEL_VERSION, settings, runs, traces, columns.map(({ name, resource }) => [name, resource])];
  const start = digestOf(new TextEncoder().encode(JSON.stringify(outline)));
  return columns.reduce((digest, { values }) => digestOf(new Uint8Array(values.buffer), digest), start);
}

function quantilesOf(values: readonly number[]): number[] {
  return Array.from({ length: VISIT_QUANTILES }, (_, at) => quantile(values, (at + 0.5) / VISIT_QUANTILES));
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
