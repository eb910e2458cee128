import { PostgresDialect, sql } from 'kysely';
import { Pool } from 'pg';
import { InputError } from '../../shared/errors';
import type { Engine } from './database';

/** "sond" in ASCII: any number will do that other users of the database do not lock. */
const MIGRATION_LOCK = 0x736f6e64;

export function postgresEngine(url: string): Engine {
  if (!/^postgres(ql)?:\/\//.test(url)) {
    throw new InputError('SONDE_DATABASE_URL must look like postgres://USER:PASSWORD@HOST:PORT/DATABASE.');
  }
  const pool = new Pool({ connectionString: url, max: 5, connectionTimeoutMillis: 10_000, keepAlive: true });
  // The pool drops a connection that breaks, and its query fails. Without listeners, the event would end the process.
  pool.on('error', () => {}).on('connect', (connection) => connection.on('error', () => {}));
  return {
    dialect: new PostgresDialect({ pool }),
    place: url.replace(/\/\/.*@/, '//').replace(/\?.*/, ''),
    blobType: sql`bytea`,
    serialKeyType: sql`serial primary key`,
    beginExclusive: [sql`begin`, sql`select pg_advisory_xact_lock(${sql.lit(MIGRATION_LOCK)})`],
  };
}
