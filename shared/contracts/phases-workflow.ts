import type { PhaseOptions } from '../study/study';
import type { PhaseFindings } from './phases';

/** `traces` are paths on the worker's machine. */
export type PhasesInput = PhaseOptions & ({ readonly studyId: string } | { readonly traces: readonly string[] });

/** How the time spent in one phase depends on the dimension that matters most to it. */
export interface PhaseEffect {
  readonly phase: string;
  readonly dimension: string;
  /** "disk-heavy time falls from 48 s to 11 s as buffers_mb rises from 128 to 4,096". */
  readonly text: string;
}

export interface PhasesResult extends PhaseFindings {
  /** The workflow id, for `sonde export`. */
  readonly id: string;
  /** Empty unless the traces come from a study. */
  readonly effects: readonly PhaseEffect[];
}
