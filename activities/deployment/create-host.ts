import type { Replica } from '../../shared/deployment/layout';
import { sourceOf } from '../study/stored';
import { listHost } from './ledger';
import type { Site } from './site';

/** The ledger comes first, so that a host that is only half made is destroyed too. */
export async function createHost(site: Site, replica: Replica, signal: AbortSignal): Promise<void> {
  const { deps, launch, stored } = site;
  const request = site.request(replica);
  const provider = await deps.hosts.of(request.spec.kind);
  const source = { ...sourceOf(deps, launch.studyId, stored), isChanged: await site.sourceChanges.hasChanged() };
  await listHost(site, replica);
  try {
    await provider.create(request, source, signal);
  } finally {
    // After a terminate, a cleanup on another worker may have struck the host off while it was still being made.
    await listHost(site, replica);
  }
}
