import { closeSync, existsSync, openSync, statSync } from 'node:fs';
import path from 'node:path';
import { type SqliteDatabase, SqliteDialect, sql } from 'kysely';
import Database from 'libsql';
import pRetry from 'p-retry';
import type { Engine } from './database';

/** The wait blocks the event loop, so it is short; an activity that meets a longer lock is retried. */
const BUSY_TIMEOUT_MS = 3000;
const WAL_RETRIES = { retries: 49, minTimeout: 20, factor: 1 };

export function sqliteEngine(home: string): Engine {
  const file = path.join(home, 'store.db');
  return {
    dialect: new SqliteDialect({ database: () => connect(file) }),
    place: file,
    blobType: sql`blob`,
    serialKeyType: sql`integer primary key autoincrement`,
    beginExclusive: [sql`begin immediate`],
    async withoutOverwriting(connection, work) {
      await sql`pragma secure_delete = off`.execute(connection);
      await work().finally(() => sql`pragma secure_delete = on`.execute(connection));
    },
    async compact(database) {
      // A vacuum writes to the log, also when it fails, and only a checkpoint shortens the log and the file.
      const checkpoint = sql`pragma wal_checkpoint(truncate)`;
      await sql`vacuum`.execute(database).finally(() => checkpoint.execute(database));
    },
    bytes: async () => sizeOf(file) + sizeOf(`${file}-wal`),
  };
}

function sizeOf(file: string): number {
  return statSync(file, { throwIfNoEntry: false })?.size ?? 0;
}

export function isBusy(error: unknown): boolean {
  return /^SQLITE_BUSY/.test(String((error as { code?: unknown }).code));
}

async function connect(file: string): Promise<SqliteDatabase> {
  // Step outputs may be passwords. SQLite gives its journal the same mode.
  if (!existsSync(file)) closeSync(openSync(file, 'a', 0o600));
  const database = new Database(file);
  // What is deleted is overwritten, or step outputs would stay in the file's free pages.
  database.exec(`pragma busy_timeout = ${BUSY_TIMEOUT_MS}; pragma secure_delete = on`);
  // Two processes that switch a new file to WAL at once get "busy" without the timeout's wait.
  await pRetry(() => database.exec('pragma journal_mode = wal; pragma synchronous = normal'), {
    ...WAL_RETRIES,
    shouldRetry: ({ error }) => isBusy(error),
  });
  return withStatementCache(database);
}

/** Kysely prepares every query anew, and libsql frees a statement only when the garbage collector gets to it. */
function withStatementCache(database: Database.Database): SqliteDatabase {
  const statements = new Map<string, ReturnType<SqliteDatabase['prepare']>>();
  return {
    close: () => void database.close(),
    prepare(text) {
      const statement = statements.get(text) ?? adapt(database.prepare(text));
      // A pragma may take effect as it is prepared, and so would do nothing the second time.
      if (!text.startsWith('pragma')) statements.set(text, statement);
      return statement;
    },
  };
}

function adapt(statement: Database.Statement<unknown[]>): ReturnType<SqliteDatabase['prepare']> {
  return {
    reader: statement.columns().length > 0,
    all: (parameters) => statement.all(parameters),
    run: (parameters) => statement.run(parameters),
    iterate: (parameters) => statement.iterate(parameters),
  };
}
