import type { Configuration } from '../space/dimension';
import type { BestSoFar, Findings, StopReason } from '../study/findings';
import type { More } from '../study/more';
import type { Failure, Purpose, SampleStatus, StatusCounts } from '../study/sample';
import type { Budget } from '../study/study';
import type { Leak, StudySource } from './deployment';
import type { PhasesResult } from './phases';

export const TASK_QUEUE = 'sonde';

export type StudyInput = StudySource & {
  /** Overrides of a file's keys, each as `KEY=VALUE`. A worker with `--studies` refuses them. */
  readonly set?: readonly string[];
  /** Goes on from an ended study, in place of the budget's own number of deployments. */
  readonly more?: More;
};

export interface StudyResult extends Findings {
  /** The workflow id, for `sonde export`. */
  readonly id: string;
  readonly stoppedBy: StopReason;
  /** Absent when phases are off, or when a warning says why there are none. */
  readonly phases?: PhasesResult;
  readonly leaks: readonly Leak[];
}

export type StudyStage =
  'opening' | 'sampling' | 'paused' | 'modelling' | 'phases' | 'completed' | 'cancelled' | 'failed';

export interface SampleSummary {
  readonly number: number;
  readonly configuration: Configuration;
  readonly purpose: Purpose;
  readonly status: SampleStatus;
  readonly metrics: Readonly<Record<string, number>>;
  /** With its message cut short; `sonde logs` has the rest. */
  readonly failure?: Failure;
  /** With the status `timeout` or `cutoff`: `wall_s` is at least this. */
  readonly timeoutSeconds?: number;
}

/** The answer to the `status` query. */
export interface StudyStatus {
  readonly stage: StudyStage;
  readonly round: number;
  /** With what `extend` added. Absent while the study is being opened. */
  readonly budget?: Budget;
  /** `deployments` counts those that have finished. Time spent paused is not counted. */
  readonly spent: { readonly deployments: number; readonly timeMs: number; readonly cost: number };
  readonly running: number;
  readonly counts: StatusCounts;
  /** Each metric's typical held-out error, as a fraction, once there are enough samples. */
  readonly errors?: Readonly<Record<string, number>>;
  readonly best?: BestSoFar;
  /** The last samples, in the order in which they finished. */
  readonly recent: readonly SampleSummary[];
  /** The running deployments that are retrying or waiting, and why. */
  readonly delays?: readonly { readonly number: number; readonly reason: string }[];
}

/** By which a deployment's activities tell their study of a delay. */
export const DELAY_SIGNAL = 'delay';

export interface DelayReport {
  readonly deploymentId: string;
  /** Absent when the whole deployment starts again, which ends the delays of its tasks. */
  readonly task?: string;
  /** Absent when the delay is over. */
  readonly reason?: string;
}

/** What the `extend` update adds to the budget. A bare number means deployments. */
export type Extension =
  number | { readonly deployments?: number; readonly time?: string | number; readonly cost?: number };

/** The body of the webhook. */
export type Notification = { readonly deliveryId: string; readonly studyId: string } & StudyEnding;

export type StudyEnding =
  | { readonly state: 'completed'; readonly result: StudyResult }
  | { readonly state: 'cancelled' | 'failed'; readonly reason: string; readonly leaks: readonly Leak[] };

/** What a study can be found by in the Web UI, in a namespace that has all of them. */
export const SEARCH_ATTRIBUTES = {
  name: { name: 'SondeStudy', type: 'KEYWORD' },
  stage: { name: 'SondeStage', type: 'KEYWORD' },
  deployments: { name: 'SondeDeployments', type: 'INT' },
  error: { name: 'SondeError', type: 'DOUBLE' },
} as const;
