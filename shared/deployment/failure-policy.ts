import type { SampleStatus } from '../study/sample';
import type { Step } from '../study/study';

/** What can go wrong in a deployment. The table in docs/deployments.md has a row for each. */
export type FaultKind =
  /** A step exited non-zero, passed its timeout, or was not ready in time. */
  | 'error'
  /** A step exited with 75. */
  | 'transient'
  /** A step or a service exited with 78, or ran out of memory. */
  | 'infeasible'
  /** The measured step passed its timeout. */
  | 'timeout'
  /** The measured step can no longer win. */
  | 'cutoff'
  /** An error or a dead service of a kind that the study has retried in vain, while other configurations ran. */
  | 'known-failure'
  /** A metric or an input cannot be used. */
  | 'unusable'
  /** A step must run again, and restoring its snapshot would stop a service that other replicas use. */
  | 'cannot-restore'
  | 'service-died'
  /** An error that no script caused, such as a dropped connection or a full disk. */
  | 'host-error'
  | 'host-lost'
  /** The study's files were written to while a step ran. */
  | 'files-changed'
  /** Kept hosts could not be rolled back, or a launch on them failed, which it might not have on fresh ones. */
  | 'kept-in-doubt'
  | 'store-unavailable'
  | 'worker-lost';

/** How often things have gone wrong so far, the present fault included. What is absent is zero. */
export interface FaultCounts {
  /** Of this step, since it last succeeded. */
  readonly error?: number;
  readonly transient?: number;
  /** Of this step, through all launches. */
  readonly failedAttempts?: number;
  /** Of this step, in this launch. */
  readonly hostErrors?: number;
  /** Launches that ended in a counted redeployment. Only the workflow knows these, so it asks again with them. */
  readonly lostLaunches?: number;
}

export type Decision =
  /** Without a delay, the activity's retry policy sets it. */
  | { readonly action: 'retry'; readonly delayMs?: number }
  | { readonly action: 'redeploy'; readonly isCounted: boolean }
  | { readonly action: 'end'; readonly status: SampleStatus };

export const MOST_HOST_ERRORS = 6;
export const MOST_LOST_LAUNCHES = 3;
/** The wait before a retry doubles this many times, and then stays. */
const MOST_DOUBLINGS = 4;
const NO_RETRY: Step['retry'] = { attempts: 1, transientAttempts: 1, backoffMs: 0 };
const FAILED: Decision = { action: 'end', status: 'failed' };

/** What follows a fault. Every sequence of faults ends, except for outages of the store and lost workers. */
export function decide(fault: FaultKind, counts: FaultCounts, retry: Step['retry'] = NO_RETRY): Decision {
  const { error = 0, transient = 0, failedAttempts = 0, hostErrors = 0, lostLaunches = 0 } = counts;
  switch (fault) {
    case 'error':
      return error < retry.attempts ? retryAfter(error, retry) : FAILED;
    case 'transient':
      return transient < retry.transientAttempts ? retryAfter(transient, retry) : FAILED;
    case 'infeasible':
    case 'timeout':
    case 'cutoff':
      return { action: 'end', status: fault };
    case 'unusable':
    case 'known-failure':
      return FAILED;
    case 'cannot-restore':
      if (hostErrors > 0) return decide('host-lost', counts);
      return failedAttempts < retry.attempts + retry.transientAttempts
        ? { action: 'redeploy', isCounted: false }
        : FAILED;
    case 'host-error':
      return hostErrors < MOST_HOST_ERRORS ? { action: 'retry' } : decide('host-lost', counts);
    case 'service-died':
    case 'host-lost':
    case 'files-changed':
      return lostLaunches <= MOST_LOST_LAUNCHES ? { action: 'redeploy', isCounted: true } : FAILED;
    case 'store-unavailable':
      return { action: 'retry' };
    case 'kept-in-doubt':
    case 'worker-lost':
      return { action: 'redeploy', isCounted: false };
  }
}

function retryAfter(failures: number, { backoffMs }: Step['retry']): Decision {
  return { action: 'retry', delayMs: backoffMs * 2 ** Math.min(failures - 1, MOST_DOUBLINGS) };
}
