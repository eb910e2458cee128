import type { Replica } from '../../shared/study/layout';
import { sourceOf } from '../study/stored';
import type { LaunchContext } from './launch-context';
import { listHost } from './ledger';

/** The ledger comes first, so that a host that is only half made is destroyed too. */
export async function createHost(context: LaunchContext, replica: Replica, signal: AbortSignal): Promise<void> {
  const { deps, launch, stored } = context;
  const request = context.request(replica);
  const provider = await deps.hosts.of(request.spec.kind);
  const source = { ...sourceOf(deps, launch.studyId, stored), isChanged: await context.sourceChanges.hasChanged() };
  await listHost(context, replica);
  try {
    await provider.create(request, source, signal);
  } finally {
    // After a terminate, a cleanup on another worker may have struck the host off while it was still being made.
    await listHost(context, replica);
  }
}
