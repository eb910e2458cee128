import { activityInfo, cancellationSignal } from '@temporalio/activity';
import type { StudyKey } from '../../shared/contracts/deployment';
import { InputError } from '../../shared/errors';
import type { Dependencies } from '../dependencies';
import type { Store, StoredRun, StoredStudy } from '../store/store';
import { digestsOf, saveStudy } from './stored';

/** Lists the calling workflow in the store, and returns its id. What an earlier use of that id stored is never overwritten. */
export async function registerRun(store: Store, kind: StoredRun['kind'], name: string): Promise<string> {
  const { workflowId: id, runId: executionId } = activityInfo().workflowExecution as {
    workflowId: string;
    runId: string;
  };
  const run = await store.runs.add({ id, kind, name, executionId, startedAtMs: Date.now(), state: 'running' });
  if (run.executionId === executionId) return id;
  throw new InputError(
    `The store already holds a ${run.kind} with the id "${id}". Start this one with another workflow id.`,
  );
}

/**
 * Reads and checks a workflow's `{"file": …}` or `{"study": …}`, and stores it under the workflow's id.
 * `check` may refuse it, before anything is stored.
 */
export async function openRun(
  dependencies: Dependencies,
  kind: 'study' | 'deployment',
  source: unknown,
  check?: (stored: StoredStudy) => unknown,
): Promise<StoredStudy & { key: StudyKey }> {
  const { store, machine, studiesFolder, computer, home, environment } = dependencies;
  const { study, folder, files, largeFileStamps } = await computer.runNow(
    'readStudySource',
    { source, home, environment: { ...environment }, studiesFolder },
    cancellationSignal(),
  );
  const stored: StoredStudy = {
    study,
    folder,
    machine,
    fileDigests: digestsOf(files),
    largeFileStamps,
    isFromStudiesFolder: studiesFolder !== undefined,
    // The random end of the run's id, so that no id that a user chooses is ever that of a child.
    childSuffix: `~${activityInfo().workflowExecution?.runId.slice(-8)}`,
  };
  await check?.(stored);
  const studyId = await registerRun(store, kind, study.name);
  await saveStudy(store, studyId, stored, files);
  return { key: { studyId, storeId: store.id }, ...stored };
}
