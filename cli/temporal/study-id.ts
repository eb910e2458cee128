import { createHash } from 'node:crypto';
import { realpathSync } from 'node:fs';
import { KEYS } from '../../activities/store/keys';
import type { StoredStudy } from '../../activities/store/store';
import type { ReadStudy } from '../../activities/study/read-study';
import { digestsOf } from '../../activities/study/stored';
import { changesBetween } from '../../shared/study/reuse';
import { slug } from '../../shared/text/wording';
import type { Lock } from '../../workers/home/file-lock';
import { tryClaim } from '../../workers/home/identity';
import type { Session } from '../../workers/session';
import { tell } from '../terminal/print';
import { findWorkflow, requireReadable } from './workflows';

export interface ClaimedStudy extends Lock {
  readonly id: string;
  /** Set when the study has been started before, and is unfinished. */
  readonly taskQueue?: string;
}

/**
 * Ids are the study's name, a digest of its path and content, and a count: `redis-3fa2c1.2`. This claims the first one
 * that is unfinished, has the same files and is followed by no other `sonde run`, or else the first that was never used.
 */
export async function claimStudyId(
  session: Session,
  file: string,
  { study, files }: ReadStudy,
  bringsWorker: boolean,
): Promise<ClaimedStudy> {
  const digest = createHash('sha256')
    .update(JSON.stringify([realpathSync(file), study]))
    .digest('hex');
  const prefix = `${slug(study.name)}-${digest.slice(0, 6)}.`;
  const ids = (await session.store.runs.list()).map(({ id }) => id).filter((id) => id.startsWith(prefix));
  const lastCount = Math.max(0, ...ids.map((id) => Number(id.slice(prefix.length)) || 0));
  for (let count = 1; ; count++) {
    const id = prefix + count;
    const stored = await session.store.runs.get(id);
    const lock = stored && stored.state !== 'running' ? undefined : tryClaim(session.settings.home, id);
    if (!lock) continue;
    const found = await findWorkflow(session, id);
    // On a service that others use too, a study that this store does not know is theirs.
    const isForeign = !stored && bringsWorker && session.settings.hasOwnTemporal;
    // A gap below the last count is a study that was deleted. To fill it would pass over a later, unfinished one.
    if (found ? found.isRunning && !isForeign : !stored && count > lastCount) {
      const begun = await session.store.documents.get<StoredStudy>(id, KEYS.study);
      const changes = begun ? changesBetween(begun, { study, fileDigests: digestsOf(files) }) : [];
      if (changes.length === 0) {
        if (found) await requireReadable(session, id);
        return { ...lock, id, taskQueue: found?.taskQueue };
      }
      tell(
        `The unfinished study ${id} is not picked up: ${changes.join('; ')}. What it left running may disturb this one; "sonde cancel ${id}" tears that down.`,
      );
    }
    lock.release();
  }
}
