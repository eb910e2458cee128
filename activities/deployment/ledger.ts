import type { WorkerAddress } from '../../shared/deployment/launch';
import type { SealedText } from '../../shared/deployment/secrets';
import { InputError } from '../../shared/errors';
import { HOST_CAPABILITIES } from '../../shared/study/hosts/kinds';
import type { Replica } from '../../shared/study/layout';
import type { Command } from '../../shared/study/study';
import type { Dependencies } from '../context/dependencies';
import { secretNamesOf } from '../context/secrets';
import type { HostRequest, Job } from '../hosts/host';
import type { StepLog } from '../store/store';
import { type ArtifactOrder, artifactOrder } from './artifacts';
import type { LaunchContext, Task } from './launch-context';

const DEFAULT_HOST_LOST_SECONDS = 60;

interface OnHost {
  readonly request: HostRequest;
  readonly secretNames: readonly string[];
  /** Set when only the workers of one machine can reach the host. */
  readonly owner?: { readonly machine: string; readonly worker: WorkerAddress };
}

interface OfStep extends OnHost {
  readonly jobId: string;
  readonly log: Omit<StepLog, 'text'>;
}

export type ServiceUndo = OfStep & { readonly kind: 'service'; readonly artifacts?: ArtifactOrder };

export type TeardownUndo = OfStep & {
  readonly kind: 'teardown';
  readonly command: Command;
  readonly env: Readonly<Record<string, SealedText>>;
};

/** All that is needed to destroy something, with no study at hand. A later version must still be able to read it. */
export type Undo = (OnHost & { readonly kind: 'host' }) | ServiceUndo | TeardownUndo;

export function listHost(context: LaunchContext, replica: Replica): Promise<void> {
  return list(context, replica.name, { kind: 'host', ...locate(context, replica) });
}

/** The teardown is listed after the service, so that it runs while the service is still up. */
export async function listStep(context: LaunchContext, task: Task, job: Job, log: OfStep['log']): Promise<void> {
  const { name, replica, step } = task;
  if (!step.isService && !step.teardown) return;
  const ofStep = { ...locate(context, replica), jobId: job.id, log };
  const artifacts = artifactOrder(context, task, log.attempt);
  if (step.isService) await list(context, name, { kind: 'service', ...ofStep, artifacts });
  if (!step.teardown) return;
  await list(context, name, {
    kind: 'teardown',
    ...ofStep,
    jobId: `${step.id}.teardown`,
    command: step.teardown,
    env: Object.fromEntries(
      Object.entries(job.env).map(([variable, value]) => [variable, context.secrets.seal(value)]),
    ),
  });
}

function locate(context: LaunchContext, replica: Replica): OnHost {
  const { deps } = context;
  const request = context.request(replica);
  const owner = HOST_CAPABILITIES[request.spec.kind].onlyThisWorkerReaches
    ? { machine: deps.machine, worker: workerAddress(deps) }
    : undefined;
  return { request, secretNames: secretNamesOf(context.study), owner };
}

function list({ deps, launch: { studyId, deploymentId } }: LaunchContext, name: string, undo: Undo): Promise<void> {
  return deps.store.ledger.put({
    studyId,
    deploymentId,
    resource: `${undo.kind} ${name} (${undo.request.name})`,
    undo,
  });
}

export function workerAddress({ workerQueue, environment }: Dependencies): WorkerAddress {
  const setting = environment.SONDE_HOST_LOST_SECONDS;
  const seconds = setting ? Number(setting) : DEFAULT_HOST_LOST_SECONDS;
  if (!(Number.isFinite(seconds) && seconds >= 1)) {
    throw new InputError(`SONDE_HOST_LOST_SECONDS is "${setting}", and must be a number of seconds, 1 or more.`);
  }
  return { taskQueue: workerQueue, lostAfterMs: Math.round(1000 * seconds) };
}
