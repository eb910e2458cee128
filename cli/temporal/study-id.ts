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
import { findWorkflow } from './workflows';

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
  for (let count = 1; ; count++) {
    const id = `${slug(study.name)}-${digest.slice(0, 6)}.${count}`;
    const stored = await session.store.runs.get(id);
    const lock = stored && stored.state !== 'running' ? undefined : tryClaim(session.settings.home, id);
    if (!lock) continue;
    const found = await findWorkflow(session, id);
    // On a service that others use too, a study that this store does not know is theirs.
    const isForeign = !stored && bringsWorker && session.settings.hasOwnTemporal;
    if (found ? found.isRunning && !isForeign : !stored) {
      const begun = await session.store.documents.get<StoredStudy>(id, KEYS.study);
      const changes = begun ? changesBetween(begun, { study, fileDigests: digestsOf(files) }) : [];
      if (changes.length === 0) return { ...lock, id, taskQueue: found?.taskQueue };
      tell(
        `The unfinished study ${id} is not picked up: ${changes.join('; ')}. What it left running may disturb this one; "sonde cancel ${id}" tears that down.`,
      );
    }
    lock.release();
  }
}
