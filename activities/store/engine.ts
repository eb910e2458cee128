import type { Dialect, RawBuilder } from 'kysely';

/** What differs between the databases that can hold the store. */
export interface Engine {
  readonly dialect: Dialect;
  /** Where it is, for messages. Never a password. */
  readonly place: string;
  readonly blobType: RawBuilder<unknown>;
  /** A primary key that counts up. */
  readonly serialKeyType: RawBuilder<unknown>;
  /** Begins a transaction that only one process can be in. */
  readonly beginExclusive: readonly RawBuilder<unknown>[];
}
