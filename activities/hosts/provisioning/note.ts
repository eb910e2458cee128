import type { Store } from '../../store/store';
import { HostLost } from '../errors';

/**
 * What a provider knows of one host, kept in the store. It is first written just before anything is made, so
 * `destroy` has nothing to do without it, and needs no working login after `create` was refused for a wrong one.
 */
export interface Note<Value> {
  read(): Promise<Value | undefined>;
  /** Throws HostLost when there is none. */
  require(): Promise<Value>;
  write(value: Value): Promise<void>;
  remove(): Promise<void>;
}

export function noteOn<Value>({ documents }: Store, hostName: string): Note<Value> {
  const owner = `host:${hostName}`;
  const read = (): Promise<Value | undefined> => documents.get<Value>(owner, 'note');
  return {
    read,
    async require() {
      const value = await read();
      if (value === undefined) throw new HostLost(`The host ${hostName} does not exist.`);
      return value;
    },
    write: (value) => documents.put(owner, 'note', value),
    remove: () => documents.remove(owner),
  };
}
