import type { Configuration } from '../space/dimension';
import type { BaselineFindings } from '../study/baseline';
import type { Recommendation } from '../study/findings';

export interface QuestionOptions {
  /** Allows numbers beyond the measured range. What is estimated there is marked `extrapolated`. */
  readonly extrapolate?: boolean;
}

/** What the `predict` workflow takes. */
export interface PredictInput extends QuestionOptions {
  readonly studyId: string;
  readonly configurations: readonly Configuration[];
}

/** A goal as a study file writes it. Without `minimize` or `maximize`, the rest is added to the study's own goal. */
export interface GoalInput {
  readonly minimize?: string;
  readonly maximize?: string;
  readonly require?: string | readonly string[];
  readonly given?: Configuration;
}

/** What the `recommend` workflow takes. */
export interface RecommendInput extends QuestionOptions {
  readonly studyId: string;
  readonly goal?: GoalInput;
}

export interface RecommendResult extends Recommendation {
  /** How the answer stands to what runs today. Present when the study has a `baseline`. */
  readonly baseline?: BaselineFindings;
}

/** What the `file` workflow takes. */
export interface FileInput {
  readonly studyId: string;
  /** As `sonde export` names it, such as `report.html`. */
  readonly name: string;
  /** The `next` of the piece before. Absent for the first piece. */
  readonly from?: FilePlace;
}

export interface FilePlace {
  /** The SHA-256 of the whole file, so that the pieces of two versions are never joined. */
  readonly sha256: string;
  readonly offset: number;
}

/** A file comes in pieces, each from a workflow of its own, so that no payload or history grows with the file. */
export interface FilePiece extends FilePlace {
  /** Of the whole file. */
  readonly bytes: number;
  /** The piece, compressed by gzip, in base64. It starts at 0 again if the file has changed. */
  readonly gzip: string;
  /** Absent in the last piece. */
  readonly next?: FilePlace;
}
