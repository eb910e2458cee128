import { InputError } from '../contracts/input-error';
import type { PhaseFindings, PhaseSettings } from '../contracts/phases';
import type { Trace } from '../contracts/trace';
import { quantile } from '../numerics/statistics';
import { counted } from '../text/quantities';
import { describePhases } from './describe/describe';
import { fingerprintsOf } from './describe/fingerprints';
import { findingsOf } from './findings';
import { trainColumns } from './forecast/columns';
import { withStates } from './hmm/hmm';
import { digestOf, Journal, type LearningHooks } from './journal';
import { labelSeries } from './methods/labeller';
import { METHODS } from './methods/methods';
import { PHASE_MODEL_FORMAT, PHASE_MODEL_VERSION, type PhaseModel } from './model';
import { fitEncoding } from './readings/encoding';
import { type Readings, readingsOf } from './readings/readings';
import { trainingSample } from './readings/sample';
import { checkedSettings } from './settings';

export interface LearnedPhases {
  readonly model: PhaseModel;
  /** For each trace and row, an index into the phases. */
  readonly labels: Int32Array[];
  readonly findings: PhaseFindings;
}

const FEWEST_ROWS = 10;
const VISIT_QUANTILES = 20;

/** Finds the phases that the traces have in common. The same input always gives the same model. */
export function learnPhases(traces: readonly Trace[], given: PhaseSettings, hooks: LearningHooks = {}): LearnedPhases {
  const settings = checkedSettings(given);
  const { method = 'crbm-hmm', seed = 1 } = settings;
  const readings = readingsOf(traces);
  requireEnough(readings);
  const journal = new Journal(hooks, digestOfInput(readings, settings));
  const { encoding, series } = fitEncoding(readings);
  const unordered = METHODS[method](trainingSample(series), { ...settings, seed, journal });
  const states = labelSeries(series, unordered);
  const { phases, profiles, demands } = describePhases(readings, states, unordered.hmm.logStart.length);
  const order = profiles.map(({ state }) => state);
  const labels = states.map((state) => order.indexOf(state));
  const model: PhaseModel = {
    format: PHASE_MODEL_FORMAT,
    version: PHASE_MODEL_VERSION,
    method,
    phases,
    fingerprints: fingerprintsOf(readings, labels, phases.length),
    stepSeconds: readings.stepSeconds,
    visitSeconds: profiles.map(({ visitSeconds }) => quantilesOf(visitSeconds)),
    columns: trainColumns(readings, seed, journal),
    encoding,
    labeller: { ...unordered, hmm: withStates(unordered.hmm, order) },
  };
  return {
    model,
    labels: readings.traces.map(({ from, to }) => labels.slice(from, to)),
    findings: findingsOf(readings, model, demands, settings.phases),
  };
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

function digestOfInput({ columns, runs, traces }: Readings, settings: PhaseSettings): number {
  const outline = [PHASE_MODEL_VERSION, settings, runs, traces, columns.map(({ name, resource }) => [name, resource])];
  const start = digestOf(new TextEncoder().encode(JSON.stringify(outline)));
  return columns.reduce((digest, { values }) => digestOf(new Uint8Array(values.buffer), digest), start);
}

function quantilesOf(values: readonly number[]): number[] {
  return Array.from({ length: VISIT_QUANTILES }, (_, at) => quantile(values, (at + 0.5) / VISIT_QUANTILES));
}
