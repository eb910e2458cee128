import type { PhasesResult } from '../contracts/phases';
import type { StudyResult } from '../contracts/study';
import type { Model } from '../models/model';
import type { PhaseModel } from '../phases/model';
import type { Findings, RoundErrors } from '../study/findings';
import type { Sample, StoredSample } from '../study/sample';
import type { Trace } from '../study/trace';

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
