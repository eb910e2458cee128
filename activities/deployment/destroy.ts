import type { Leak } from '../../shared/contracts/deployment';
import type { Handover, TeardownProgress } from '../../shared/deployment/launch';
import { isInputError, messageOf } from '../../shared/errors';
import type { Dependencies } from '../dependencies';
import { HostLost } from '../hosts/host';
import type { LedgerEntry } from '../store/store';
import { loadAllowedStudy } from '../study/stored';
import { despiteLocks, insist } from './insist';
import type { Undo } from './ledger';
import { knownSecrets } from './read-secrets';
import { undo } from './undo';

const TRIES = 3;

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
  const isFinal = (error: unknown): boolean => error instanceof HostLost || isInputError(error);
  const undoIfAllowed = async (): Promise<void> => {
    if (deps.studiesFolder !== undefined) await loadAllowedStudy(deps, { studyId, storeId: deps.store.id });
    await undo(deps, what, signal);
  };
  return insist(undoIfAllowed, { tries: TRIES, signal, isFinal }).catch((error: unknown) => {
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
