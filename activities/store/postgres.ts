import { PostgresDialect, sql } from 'kysely';
import { Pool } from 'pg';
import { InputError, messageOf } from '../../shared/errors';
import type { Engine } from './database';

/** "sond" in ASCII: any number will do that other users of the database do not lock. */
const MIGRATION_LOCK = 0x736f6e64;

/** The tables that grow with a study. The database may hold others' tables too. */
const LARGE_TABLES = ['samples', 'documents', 'files', 'logs', 'traces'];

export function postgresEngine(url: string): Engine {
  if (!/^postgres(ql)?:\/\//.test(url)) {
    throw new InputError('SONDE_DATABASE_URL must look like postgres://USER:PASSWORD@HOST:PORT/DATABASE.');
  }
  return {
    dialect: new PostgresDialect({ pool: () => connect(url) }),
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

/** The library reads `sslmode` as psql does only when it is asked to, and never falls back from TLS by itself. */
async function connect(url: string): Promise<Pool> {
  const [address, query] = url.split(/\?(.*)/s);
  const settings = new URLSearchParams(query);
  const mode = settings.get('sslmode');
  const poolWith = (sslmode: string): Pool => {
    settings.set('sslmode', sslmode);
    settings.set('uselibpqcompat', 'true');
    // The system's authorities are the library's default, and it would look for a file of this name.
    settings.delete('sslrootcert', 'system');
    return openPool(`${address}?${String(settings).replaceAll('+', '%20')}`);
  };
  // `no-verify` is the library's own mode.
  if (!mode || mode === 'no-verify') return openPool(url);
  // Anyone can get a certificate from the system's authorities, so with those the name is checked too.
  const authority = settings.get('sslrootcert');
  if (authority === 'system' || (!authority && mode === 'verify-ca')) return poolWith('verify-full');
  if (mode !== 'prefer' && mode !== 'allow') return poolWith(mode);
  const secure = poolWith('prefer');
  const failure = await secure.query('select').then(() => '', messageOf);
  if (!/does not support SSL/.test(failure)) return secure;
  await secure.end();
  return poolWith('disable');
}

function openPool(connectionString: string): Pool {
  const pool = new Pool({ connectionString, max: 5, connectionTimeoutMillis: 10_000, keepAlive: true });
  // The pool drops a connection that breaks, and its query fails. Without listeners, the event would end the process.
  return pool.on('error', () => {}).on('connect', (connection) => connection.on('error', () => {}));
}
