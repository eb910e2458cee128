import { Secrets } from '../../shared/deployment/secrets';
import type { SecretName } from '../../shared/study/hosts/fields';
import type { Store } from '../store/store';
import { type Environment, HostLost, HostRefused, type HostRequest } from './host';

/** The key of a host record, which is part of the store's format. */
const RECORD_KEY = 'note';

/**
 * What a provider knows of one host, kept in the store. It is first written just before anything is made, so
 * `destroy` has nothing to do without it, and needs no working login after `create` was refused for a wrong one.
 */
export interface HostRecord<Value> {
  read(): Promise<Value | undefined>;
  /** Throws HostLost when there is none. */
  require(): Promise<Value>;
  write(value: Value): Promise<void>;
  remove(): Promise<void>;
}

export function hostRecord<Value>({ documents }: Store, hostName: string): HostRecord<Value> {
  const owner = `host:${hostName}`;
  const read = (): Promise<Value | undefined> => documents.get<Value>(owner, RECORD_KEY);
  return {
    read,
    async require() {
      const value = await read();
      if (value === undefined) throw new HostLost(`The host ${hostName} does not exist.`);
      return value;
    },
    write: (value) => documents.put(owner, RECORD_KEY, value),
    remove: () => documents.remove(owner),
  };
}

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

export function secretValue({ secret }: SecretName, environment: Environment): string {
  const value = environment[secret];
  if (value === undefined) throw new HostRefused(`The secret ${secret} is not set in the worker's environment.`);
  return value;
}

/** One that is not set masks nothing. */
export function knownSecrets(names: readonly string[], environment: Environment): Secrets {
  return new Secrets(new Map(names.map((name) => [name, environment[name] ?? ''])));
}

/** The HTTP status, when it was the Docker engine, the cluster or the cloud that said no. */
export function statusOf(error: unknown): number | undefined {
  return (error as { statusCode?: number }).statusCode;
}

export function unlessNotFound<Value>(request: Promise<Value>): Promise<Value | undefined> {
  return request.catch((error) => (statusOf(error) === 404 ? undefined : Promise.reject(error)));
}
