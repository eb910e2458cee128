import type { Fingerprint, Phase, PhaseMethod } from '../study/phases';
import type { NumberTable } from './base/series';
import type { TrainedColumn } from './forecast/forecaster';
import type { Labeller } from './methods/labeller';
import type { ReadingEncoding } from './readings/encoding';

export const PHASE_MODEL_FORMAT = 'sonde-phase-model';
export const PHASE_MODEL_VERSION = 1;

/** What phase-model.json holds: plain JSON, and all that labelling and forecasting need. */
export interface PhaseModel {
  readonly format: typeof PHASE_MODEL_FORMAT;
  readonly version: typeof PHASE_MODEL_VERSION;
  readonly method: PhaseMethod;
  /** A label is an index into this list. */
  readonly phases: readonly Phase[];
  readonly fingerprints: readonly Fingerprint[];
  /** The usual time between the rows of the training traces. */
  readonly stepSeconds: number;
  /** For each phase, evenly spaced quantiles of the length of a visit. */
  readonly visitSeconds: NumberTable;
  readonly columns: readonly TrainedColumn[];
  readonly encoding: ReadingEncoding;
  readonly labeller: Labeller;
  /** For each of the labeller's states. Several may belong to one phase. */
  readonly phaseOfState: readonly number[];
}
