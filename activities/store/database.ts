import type { Dialect, Generated, Kysely, RawBuilder } from 'kysely';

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
  /** What `work` deletes is only marked as free, where the database would otherwise overwrite it. */
  withoutOverwriting(connection: Kysely<Tables>, work: () => Promise<void>): Promise<void>;
  /** Gives the space of what was deleted back to the file system. */
  compact(database: Kysely<Tables>): Promise<void>;
  /** On disk. */
  bytes(database: Kysely<Tables>): Promise<number>;
}

/** libsql returns a blob as an ArrayBuffer, and pg as a Buffer. */
type Bytes = Uint8Array | ArrayBuffer;

/** The schema as the last migration leaves it. Columns named `json` hold JSON text. */
export interface Tables {
  settings: { name: string; value: string };
  runs: { id: string; kind: string; name: string; execution_id: string; started_at_ms: number; state: string };
  samples: { study_id: string; number: number; json: string };
  documents: { owner: string; key: string; json: string };
  files: { owner: string; key: string; content: Bytes };
  logs: { study_id: string; deployment_id: string; step: string; attempt: number; started_at_ms: number; text: Bytes };
  traces: {
    study_id: string;
    deployment_id: string;
    replica: string;
    repeat: number;
    json: string;
    readings: Bytes;
  };
  ledger: { position: Generated<number>; deployment_id: string; resource: string; study_id: string; json: string };
  leases: { resource: string; holder: string };
}

export function toBuffer(bytes: Bytes): Buffer {
  return ArrayBuffer.isView(bytes) ? Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength) : Buffer.from(bytes);
}
