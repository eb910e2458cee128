import type { FailingStatus } from './sample';

/** The deployments that went wrong in one way. */
export interface FailureCause {
  readonly status: FailingStatus;
  readonly deployments: number;
  /** What Sonde saw: "main.migrate exited with status 1". Absent for a table's rows. */
  readonly what?: string;
  /** The line of the step's output that names the error, from the first of them. */
  readonly error?: string;
  /** Such as `workers >= 7`. Absent when the samples do not show where. */
  readonly where?: string;
  /** A sentence or two on how many there were, and on what `where` rests. */
  readonly detail: string;
}
