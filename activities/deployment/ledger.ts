import type { WorkerAddress } from '../../shared/deployment/launch';
import type { Replica } from '../../shared/deployment/layout';
import type { SealedText } from '../../shared/deployment/secrets';
import type { Command } from '../../shared/study/study';
import type { HostRequest, Job } from '../hosts/host';
import { secretNamesOf } from './read-secrets';
import type { Site, Task } from './site';
import type { LogKey } from './transcript';
import { workerAddress } from './worker-address';

interface OnHost {
  readonly request: HostRequest;
  readonly secretNames: readonly string[];
  /** Set when only the workers of one machine can reach the host. */
  readonly owner?: { readonly machine: string; readonly worker: WorkerAddress };
}

interface OfStep extends OnHost {
  readonly jobId: string;
  readonly log: LogKey;
}

export type ServiceUndo = OfStep & { readonly kind: 'service' };

export type TeardownUndo = OfStep & {
  readonly kind: 'teardown';
  readonly command: Command;
  readonly env: Readonly<Record<string, SealedText>>;
};

/** All that is needed to destroy something, with no study at hand. A later version must still be able to read it. */
export type Undo = (OnHost & { readonly kind: 'host' }) | ServiceUndo | TeardownUndo;

export async function listHost(site: Site, replica: Replica): Promise<void> {
  await list(site, replica.name, { kind: 'host', ...(await locate(site, replica)) });
}

/** The teardown is listed after the service, so that it runs while the service is still up. */
export async function listStep(site: Site, { name, replica, step }: Task, job: Job, log: LogKey): Promise<void> {
  if (!step.isService && !step.teardown) return;
  const ofStep = { ...(await locate(site, replica)), jobId: job.id, log };
  if (step.isService) await list(site, name, { kind: 'service', ...ofStep });
  if (!step.teardown) return;
  await list(site, name, {
    kind: 'teardown',
    ...ofStep,
    jobId: `${step.id}.teardown`,
    command: step.teardown,
    env: Object.fromEntries(Object.entries(job.env).map(([variable, value]) => [variable, site.secrets.seal(value)])),
  });
}

async function locate(site: Site, replica: Replica): Promise<OnHost> {
  const { deps } = site;
  const request = site.request(replica);
  const { isTiedToWorker } = await deps.hosts.of(request.spec.kind);
  const owner = isTiedToWorker ? { machine: deps.machine, worker: workerAddress(deps) } : undefined;
  return { request, secretNames: secretNamesOf(site.study), owner };
}

function list({ deps, launch: { studyId, deploymentId } }: Site, name: string, undo: Undo): Promise<void> {
  return deps.store.ledger.put({
    studyId,
    deploymentId,
    resource: `${undo.kind} ${name} (${undo.request.name})`,
    undo,
  });
}
