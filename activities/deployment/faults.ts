import pRetry from 'p-retry';
import type { FaultKind } from '../../shared/deployment/failure-policy';
import type { Failure } from '../../shared/study/sample';
import { formatSeconds } from '../../shared/text/quantities';
import { type JobResult, KILLED_STATUS } from '../hosts/host';

/** From sysexits.h. */
const EX_TEMPFAIL = 75;
const EX_CONFIG = 78;

/** Something for the failure policy to decide on, described as a sample would record it. */
export class Fault extends Error {
  override readonly name = 'Fault';

  constructor(
    readonly kind: FaultKind,
    readonly failure: Failure,
    /** Of a cutoff: what `wall_s` is at least. */
    readonly boundSeconds?: number,
  ) {
    super(failure.message);
  }
}

/** What a script did wrong. The message continues a sentence that starts with the step's name. */
export class ScriptError extends Error {
  override readonly name = 'ScriptError';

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

/** The measured step can no longer win. It did nothing wrong. */
export class CutOff extends ScriptError {
  constructor(
    message: string,
    readonly boundSeconds: number,
  ) {
    super('cutoff', message);
  }
}

export function errorOfExit(exitStatus: number | undefined, isOutOfMemory = false): ScriptError {
  if (isOutOfMemory) {
    const fate = exitStatus === KILLED_STATUS ? 'was killed' : "one of its host's processes was killed";
    return new ScriptError('infeasible', `ran out of memory and ${fate}`, exitStatus);
  }
  if (exitStatus === undefined) return new ScriptError('error', 'is no longer running');
  const kind = exitStatus === EX_CONFIG ? 'infeasible' : exitStatus === EX_TEMPFAIL ? 'transient' : 'error';
  return new ScriptError(kind, `exited with status ${exitStatus}`, exitStatus);
}

/** Undefined when the job succeeded. Only the measured step's timeout is a result; any other is an error. */
export function errorOfJob(
  { ending, exitStatus }: JobResult,
  { measure = false, timeoutMs = 0 }: { readonly measure?: boolean; readonly timeoutMs?: number },
): ScriptError | undefined {
  if (ending === 'timeout') {
    return new ScriptError(measure ? 'timeout' : 'error', `passed its timeout of ${formatSeconds(timeoutMs / 1000)}`);
  }
  return ending === 'exited' && exitStatus === 0 ? undefined : errorOfExit(exitStatus, ending === 'out-of-memory');
}

/** For the writes that follow a script: waiting a minute for a locked store is cheaper than running the script again. */
export function despiteLocks(write: () => Promise<void>, signal: AbortSignal): Promise<void> {
  // Not p-retry's own `signal`, which would skip the first try, and so lose a step that succeeded as its worker stopped.
  return pRetry(write, { retries: 20, minTimeout: 500, maxTimeout: 3000, shouldRetry: () => !signal.aborted });
}
