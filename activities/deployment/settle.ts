import type { SampleStatus, TimelineEntry } from '../../shared/study/sample';
import { counted } from '../../shared/text/quantities';
import { type BegunAttempt, endJob, jobIdOf } from './attempt';
import { type FaultKind, LaunchEnded, StepFault, TryAgain } from './faults';
import { despiteLocks } from './insist';
import type { StepRecord } from './journal';

/** The wait before a retry doubles this many times, and then stays. */
const MAX_DOUBLINGS = 4;
/** A script that fails with this is not to blame, so its failure is an error of the host. */
const FULL_DISK = /No space left on device/i;

const STATUSES: Record<FaultKind, SampleStatus> = {
  error: 'failed',
  transient: 'failed',
  unusable: 'failed',
  infeasible: 'infeasible',
  timeout: 'timeout',
};

/** What a step that succeeded leaves for others. */
export interface Product extends Pick<StepRecord, 'repeats'> {
  readonly outputs: string;
}

/** Writes down how the attempt ended. Unless it succeeded, this throws what should follow. */
export async function settle(attempt: BegunAttempt, result: Product | { readonly error: unknown }): Promise<void> {
  const { context, task, host, record, transcript, signal } = attempt;
  if (!('error' in result)) {
    transcript.end();
    const changes = { ...result, outputs: context.secrets.seal(result.outputs), failures: {} };
    const endedAtMs = Date.now();
    return despiteLocks(() => writeDown(attempt, 'ok', changes, endedAtMs), signal);
  }
  const fault = result.error;
  if (!(fault instanceof StepFault) || signal.aborted) {
    transcript.end('was interrupted');
    await writeDown(attempt, 'interrupted').catch(() => undefined);
    throw fault;
  }
  transcript.end(fault.message);
  await endJob(host, task, jobIdOf(task, record.timeline.length));
  if (fault.kind === 'error' && FULL_DISK.test(transcript.excerpt)) {
    await writeDown(attempt, 'failed');
    throw new Error(`the disk is full:\n${transcript.excerpt}`);
  }
  const count = (record.failures[fault.kind] ?? 0) + 1;
  await writeDown(attempt, 'failed', { failures: { ...record.failures, [fault.kind]: count } });
  throw consequenceOf(attempt, fault, count);
}

/** What follows the step's `count`th fault of this kind. */
function consequenceOf({ task, record, transcript }: BegunAttempt, fault: StepFault, count: number): Error {
  const { retry, timeoutMs = 0 } = task.step;
  const limits: StepRecord['failures'] = { error: retry.attempts, transient: retry.transientAttempts };
  if (count < (limits[fault.kind] ?? 1)) {
    const delayMs = retry.backoffMs * 2 ** Math.min(count - 1, MAX_DOUBLINGS);
    return new TryAgain(fault.describe(task.name, transcript.excerpt).message, delayMs);
  }
  const note = count > 1 ? `, after ${counted(record.timeline.length, 'attempt')}` : '';
  return new LaunchEnded({
    status: STATUSES[fault.kind],
    failure: fault.describe(task.name, transcript.excerpt, note),
    timeoutSeconds: fault.kind === 'timeout' ? timeoutMs / 1000 : undefined,
  });
}

async function writeDown(
  { context: { journal }, task, record, transcript }: BegunAttempt,
  outcome: TimelineEntry['outcome'],
  changes: Partial<StepRecord> = {},
  endedAtMs = Date.now(),
): Promise<void> {
  await transcript.save();
  // A worker that was cut off from the server may finish long after another has taken the step over.
  const current = await journal.step(task.name);
  if (current?.timeline.length !== record.timeline.length) throw new Error('a later attempt has taken over');
  const ended = { ...record.timeline[record.timeline.length - 1], endedAtMs, outcome };
  await journal.saveStep(task.name, { ...record, ...changes, timeline: record.timeline.with(-1, ended) });
}
