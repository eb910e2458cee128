import type { Store } from '../../store/store';
import type { HostRequest } from '../host';

export type Tags = Readonly<Record<`sonde.${'host' | 'deployment' | 'study' | 'store' | 'expires'}`, string>>;

export function tagsOf(request: HostRequest, store: Store): Tags {
  return {
    'sonde.host': request.name,
    'sonde.deployment': request.deployment,
    'sonde.study': request.studyId,
    'sonde.store': store.id,
    'sonde.expires': new Date(request.expiresAtMs).toISOString(),
  };
}

/** Whether Sonde made it, for this deployment of this store. A matching name alone proves nothing. */
export function isOwn(found: Partial<Tags> | null | undefined, own: Tags): boolean {
  return found?.['sonde.store'] === own['sonde.store'] && found['sonde.deployment'] === own['sonde.deployment'];
}
