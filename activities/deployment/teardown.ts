import pRetry from 'p-retry';
import type { Leak } from '../../shared/contracts/deployment';
import { CappedLog } from '../../shared/deployment/capped-log';
import type { Handover, TeardownProgress } from '../../shared/deployment/launch';
import { isInputError, messageOf } from '../../shared/errors';
import type { Dependencies } from '../context/dependencies';
import { knownSecrets, readSecrets } from '../context/secrets';
import type { Host } from '../hosts/host';
import { HostLost } from '../hosts/host';
import type { LedgerEntry, StepLog } from '../store/store';
import { loadAllowedStudy } from '../study/stored';
import { keepArtifacts } from './artifacts';
import { despiteLocks, errorOfJob } from './faults';
import type { ServiceUndo, TeardownUndo, Undo } from './ledger';
import { maskedLog, Transcript } from './transcript';

const TRIES = 3;
const TEARDOWN_TIMEOUT_MS = 10 * 60_000;

type Entry = LedgerEntry<Undo>;

/** Undoes the deployment's steps, newest first, and then destroys its hosts. Each part is tried, whatever fails. */
export async function destroyResources(
  deps: Dependencies,
  deploymentId: string,
  skipped: readonly string[],
  signal: AbortSignal,
): Promise<TeardownProgress> {
  const listed = await deps.store.ledger.list<Undo>({ deploymentId });
  const entries = listed.filter(({ resource }) => !skipped.includes(resource)).reverse();
  const destroyed: Omit<Leak, 'reason'>[] = [];
  const leaks: Leak[] = [];
  /** Hosts whose teardown lacks a secret here. They stay, so that it can still be run. */
  const spared = new Set<string>();

  const destroy = async ({ studyId, resource, undo: what }: Entry): Promise<void> => {
    const error = spared.has(what.request.name)
      ? new Error('it stays until its teardown has been run')
      : await tryToUndo(deps, studyId, what, signal);
    if (isInputError(error)) spared.add(what.request.name);
    // With its host gone a teardown can never run, so it is reported this one last time.
    if (!error || (error instanceof HostLost && what.kind === 'teardown')) {
      await despiteLocks(() => deps.store.ledger.remove(deploymentId, resource), signal);
    }
    const secrets = knownSecrets(what.secretNames, deps.environment);
    if (error) leaks.push({ deploymentId, resource, reason: secrets.mask(messageOf(error)) });
    else destroyed.push({ deploymentId, resource });
  };
  const isWithinReach = ({ undo: { owner } }: Entry): boolean => !owner || owner.machine === deps.machine;
  const progress = (next?: Entry): TeardownProgress => ({ destroyed, leaks, handover: handoverFor(next, entries) });

  for (const entry of entries.filter((step) => step.undo.kind !== 'host')) {
    if (!isWithinReach(entry)) return progress(entry);
    await destroy(entry);
  }
  const hosts = entries.filter((host) => host.undo.kind === 'host');
  await Promise.all(hosts.filter(isWithinReach).map(destroy));
  return progress(hosts.find((host) => !isWithinReach(host)));
}

/** Undefined once a try has succeeded; otherwise the last error. */
function tryToUndo(deps: Dependencies, studyId: string, what: Undo, signal: AbortSignal): Promise<unknown> {
  const shouldRetry = ({ error }: { error: Error }): boolean => !(error instanceof HostLost || isInputError(error));
  const undoIfAllowed = async (): Promise<void> => {
    if (deps.studiesFolder !== undefined) await loadAllowedStudy(deps, { studyId, storeId: deps.store.id });
    await undo(deps, what, signal);
  };
  return pRetry(undoIfAllowed, { retries: TRIES - 1, minTimeout: 500, signal, shouldRetry }).catch((error: unknown) => {
    signal.throwIfAborted();
    return error;
  });
}

function handoverFor(next: Entry | undefined, entries: readonly Entry[]): Handover | undefined {
  const owner = next?.undo.owner;
  if (!owner) return undefined;
  const owned = entries.filter((entry) => entry.undo.owner?.machine === owner.machine);
  const reason = `only the worker on the task queue ${owner.worker.taskQueue} can reach it, and that worker is away`;
  return {
    worker: owner.worker,
    leaksIfAway: owned.map(({ deploymentId, resource }) => ({ deploymentId, resource, reason })),
  };
}

/** Destroys what one entry of the ledger stands for. */
async function undo(deps: Dependencies, what: Undo, signal: AbortSignal): Promise<void> {
  const provider = await deps.hosts.of(what.request.spec.kind);
  if (what.kind === 'host') return provider.destroy(what.request);
  try {
    const host = await provider.open(what.request);
    await (what.kind === 'service' ? stopService(deps, host, what, signal) : runTeardown(deps, host, what, signal));
  } catch (error) {
    // A service cannot outlive its host, which is destroyed next.
    if (what.kind === 'service') return;
    if (!(error instanceof HostLost)) throw error;
    throw new HostLost(`its host is gone, so undo the step by hand (${messageOf(error)})`);
  }
}

async function stopService(deps: Dependencies, host: Host, service: ServiceUndo, signal: AbortSignal): Promise<void> {
  await host.stop(service.jobId);
  await keepArtifacts(deps.store, host, service.artifacts, readSecrets(service.secretNames, deps.environment), signal);
  await deps.store.logs.put(await readServiceLog(deps, host, service));
}

async function runTeardown(deps: Dependencies, host: Host, teardown: TeardownUndo, signal: AbortSignal): Promise<void> {
  const { jobId, command, log, secretNames } = teardown;
  const secrets = readSecrets(secretNames, deps.environment);
  const env = Object.fromEntries(Object.entries(teardown.env).map(([name, value]) => [name, secrets.unseal(value)]));
  const transcript = new Transcript(
    deps.store,
    { ...log, step: `${log.step}.teardown`, startedAtMs: Date.now() },
    secrets,
  );
  const limits = { timeoutMs: TEARDOWN_TIMEOUT_MS };
  await host.stop(jobId);
  const result = await host.run({ id: jobId, command, env }, { ...limits, signal, onOutput: transcript.write });
  const error = errorOfJob(result, limits);
  transcript.end(error?.message);
  // Losing its log is no reason to run a teardown twice.
  await transcript.save().catch(() => undefined);
  if (error) throw new Error(error.describe('it', transcript.excerpt).message);
}

type Access = Pick<Dependencies, 'store' | 'hosts' | 'environment'>;

/** The end of what each of a deployment's services has printed so far. One that cannot be reached is left out. */
export async function readServiceLogs(access: Access, deploymentId: string): Promise<StepLog[]> {
  const entries = await access.store.ledger.list<Undo>({ deploymentId });
  const services = entries.flatMap(({ undo }) => (undo.kind === 'service' ? undo : []));
  const logs = await Promise.allSettled(
    services.map(async (service) => {
      const provider = await access.hosts.of(service.request.spec.kind);
      return readServiceLog(access, await provider.open(service.request), service);
    }),
  );
  return logs.flatMap((log) => (log.status === 'fulfilled' ? log.value : []));
}

async function readServiceLog(access: Access, host: Host, { jobId, log, secretNames }: ServiceUndo): Promise<StepLog> {
  const capped = new CappedLog();
  capped.append(maskedLog((await host.serviceOutput(jobId)).log, readSecrets(secretNames, access.environment)));
  return { ...log, text: capped.text };
}
