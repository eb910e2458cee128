import type { SampleStatus, TimelineEntry } from '../../shared/contracts/sample';
import { counted } from '../../shared/text/quantities';
import { type FaultKind, LaunchEnded, type StepFault, TryAgain } from './faults';
import type { StepRecord } from './journal';
import type { Site, Task } from './site';

/** The wait before a retry doubles this many times, and then stays. */
const MAX_DOUBLINGS = 4;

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

export function settleSuccess(
  site: Site,
  task: Task,
  record: StepRecord,
  { outputs, repeats }: Product,
): Promise<void> {
  const failures = { error: 0, transient: 0 };
  return endAttempt(site, task, { ...record, failures, outputs: site.secrets.seal(outputs), repeats }, 'ok');
}

/** Counts the fault, and returns what to throw: another try, or the end of the deployment. */
export async function settleFault(
  site: Site,
  task: Task,
  record: StepRecord,
  fault: StepFault,
  output: string,
): Promise<TryAgain | LaunchEnded> {
  const { kind } = fault;
  const status = STATUSES[kind];
  if (kind !== 'error' && kind !== 'transient') {
    await endAttempt(site, task, record, 'failed');
    const timeoutSeconds = kind === 'timeout' ? (task.step.timeoutMs as number) / 1000 : undefined;
    return new LaunchEnded({ status, timeoutSeconds, failure: fault.describe(task.name, output) });
  }
  const { attempts, transientAttempts, backoffMs } = task.step.retry;
  const count = record.failures[kind] + 1;
  await endAttempt(site, task, { ...record, failures: { ...record.failures, [kind]: count } }, 'failed');
  if (count < (kind === 'error' ? attempts : transientAttempts)) {
    return new TryAgain(fault.describe(task.name, output).message, backoffMs * 2 ** Math.min(count - 1, MAX_DOUBLINGS));
  }
  const note = count > 1 ? `, after ${counted(record.timeline.length, 'attempt')}` : '';
  return new LaunchEnded({ status, failure: fault.describe(task.name, output, note) });
}

async function endAttempt(
  { journal }: Site,
  { name }: Task,
  record: StepRecord,
  outcome: TimelineEntry['outcome'],
): Promise<void> {
  // A worker that was cut off from the server may finish long after another has taken the step over.
  const current = await journal.step(name);
  if (current?.timeline.length !== record.timeline.length) throw new Error('a later attempt has taken over');
  const ended = { ...record.timeline[record.timeline.length - 1], endedAtMs: Date.now(), outcome };
  await journal.saveStep(name, { ...record, timeline: record.timeline.with(-1, ended) });
}
