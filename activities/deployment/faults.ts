import type { LaunchEnding } from '../../shared/deployment/launch';
import type { Failure } from '../../shared/study/sample';
import { formatSeconds } from '../../shared/text/quantities';
import type { JobResult } from '../hosts/host';

/** From sysexits.h. */
const EX_TEMPFAIL = 75;
const EX_CONFIG = 78;

/**
 * `error` and `transient` are retried, each up to its own limit. The others end the deployment at once;
 * `unusable` is a metric or an input that cannot be used.
 */
export type FaultKind = 'error' | 'transient' | 'infeasible' | 'timeout' | 'unusable';

/** What a script did wrong. The message continues a sentence that starts with the step's name. */
export class StepFault extends Error {
  override readonly name = 'StepFault';

  constructor(
    readonly kind: FaultKind,
    message: string,
    readonly exitStatus?: number,
  ) {
    super(message);
  }

  /** `output` is the end of what the script printed, already masked. */
  describe(step: string, output: string, note = ''): Failure {
    const sentence = `${step} ${this.message}${note}`;
    const message = output === '' ? sentence.replace(/[^.?…]$/, '$&.') : `${sentence}:\n${output}`;
    return { step, exitStatus: this.exitStatus, message, ...(this.kind === 'transient' && { isTransient: true }) };
  }
}

/** This launch can go no further. */
export class LaunchEnded extends Error {
  override readonly name = 'LaunchEnded';

  constructor(readonly ending: LaunchEnding & { readonly failure: Failure }) {
    super(ending.failure.message);
  }
}

/** One attempt failed, and another should follow. */
export class TryAgain extends Error {
  override readonly name = 'TryAgain';

  constructor(
    message: string,
    readonly delayMs: number,
  ) {
    super(message);
  }
}

export function faultOfExit(exitStatus: number | undefined, isOutOfMemory = false): StepFault {
  if (isOutOfMemory) return new StepFault('infeasible', 'ran out of memory and was killed', exitStatus);
  if (exitStatus === undefined) return new StepFault('error', 'is no longer running');
  const kind = exitStatus === EX_CONFIG ? 'infeasible' : exitStatus === EX_TEMPFAIL ? 'transient' : 'error';
  return new StepFault(kind, `exited with status ${exitStatus}`, exitStatus);
}

/** Undefined when the job succeeded. Only the measured step's timeout is a result; any other is an error. */
export function faultOfJob(
  { ending, exitStatus }: JobResult,
  { measure = false, timeoutMs = 0 }: { readonly measure?: boolean; readonly timeoutMs?: number },
): StepFault | undefined {
  if (ending === 'timeout') {
    return new StepFault(measure ? 'timeout' : 'error', `passed its timeout of ${formatSeconds(timeoutMs / 1000)}`);
  }
  return ending === 'exited' && exitStatus === 0 ? undefined : faultOfExit(exitStatus, ending === 'out-of-memory');
}
