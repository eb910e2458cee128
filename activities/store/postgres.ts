import { PostgresDialect, sql } from 'kysely';
import { Pool } from 'pg';
import { InputError } from '../../shared/errors';
import type { Engine } from './database';

/** "sond" in ASCII: any number will do that other users of the database do not lock. */
const MIGRATION_LOCK = 0x736f6e64;

/** The tables that grow with a study. The database may hold others' tables too. */
const LARGE_TABLES = ['samples', 'documents', 'files', 'logs', 'traces'];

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
    withoutOverwriting: (_connection, work) => work(),
    compact: (database) =>
      database.connection().execute(async (connection) => {
        // Every worker would queue behind a vacuum that waits for a long reader, such as a backup.
        await sql`set lock_timeout = '10s'`.execute(connection);
        const vacuum = sql`vacuum full ${sql.join(LARGE_TABLES.map(sql.table))}`;
        await vacuum.execute(connection).finally(() => sql`reset lock_timeout`.execute(connection));
      }),
    async bytes(database) {
      const sizes = LARGE_TABLES.map((table) => sql`pg_total_relation_size(${sql.lit(table)})`);
      const { rows } = await sql<{ bytes: string }>`select ${sql.join(sizes, sql` + `)} as bytes`.execute(database);
      return Number(rows[0].bytes);
    },
  };
}
