import type { Findings } from '../contracts/findings';
import type { PhasesResult } from '../contracts/phases-workflow';
import type { Sample, StoredSample } from '../contracts/sample';
import type { StudyResult } from '../contracts/study';
import type { Trace } from '../contracts/trace';
import type { Model } from '../models/model';
import type { PhaseModel } from '../phases/model';

/** Each metric's typical held-out error, as a fraction, as planning saw it after so many deployments. */
export interface RoundErrors {
  readonly deployments: number;
  readonly errors: Readonly<Record<string, number>>;
}

export interface StudyPart {
  /** A study's stored samples have timelines; a table's rows have none. */
  readonly samples: readonly (Sample | StoredSample)[];
  readonly model: Model;
  readonly result: Findings | StudyResult;
  readonly errorsByRound?: readonly RoundErrors[];
}

export interface PhasesPart {
  readonly result: PhasesResult;
  readonly model: PhaseModel;
  readonly traces: readonly Trace[];
  /** For each trace and row, an index into the phases. */
  readonly labels: readonly Int32Array[];
  /** A model whose metrics are the phases' names, and whose values are the seconds spent in each. */
  readonly times?: Model;
}

export interface ReportInput {
  readonly study?: StudyPart;
  readonly phases?: PhasesPart;
}
