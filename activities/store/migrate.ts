import { randomUUID } from 'node:crypto';
import { type Kysely, sql } from 'kysely';
import { InputError } from '../../shared/errors';
import type { Engine } from './engine';
import { MIGRATIONS, type Migration } from './migrations';
import type { Tables } from './tables';

interface Settings {
  readonly id?: string;
  readonly version: number;
}

/**
 * Brings the schema up to date, all or nothing, and returns the store's id.
 * Kysely's own migrator takes no lock and no transaction on SQLite, and several processes may start at once.
 */
export async function migrate(
  database: Kysely<Tables>,
  engine: Engine,
  migrations: readonly Migration[] = MIGRATIONS,
): Promise<string> {
  // A store that is up to date is only read, so it opens while another process is writing.
  const seen = await readSettings(database).catch(() => undefined);
  if (seen?.id && seen.version === migrations.length) return seen.id;

  return database.connection().execute(async (connection) => {
    for (const statement of engine.beginExclusive) await statement.execute(connection);
    try {
      const id = await applyMissing(connection, engine, migrations);
      await sql`commit`.execute(connection);
      return id;
    } catch (error) {
      // SQLite has already rolled back after some errors, a full disk among them.
      await sql`rollback`.execute(connection).catch(() => {});
      throw error;
    }
  });
}

async function applyMissing(
  connection: Kysely<Tables>,
  engine: Engine,
  migrations: readonly Migration[],
): Promise<string> {
  await sql`create table if not exists settings (name text primary key, value text not null)`.execute(connection);
  const { id = randomUUID(), version } = await readSettings(connection);
  if (version > migrations.length) {
    throw new InputError(
      `The store at ${engine.place} was written by a newer Sonde (schema ${version}; this one knows ${migrations.length}). Upgrade Sonde.`,
    );
  }
  for (const migration of migrations.slice(version)) {
    for (const statement of migration(engine)) await statement.execute(connection);
  }
  await connection
    .insertInto('settings')
    .values([
      { name: 'id', value: id },
      { name: 'version', value: String(migrations.length) },
    ])
    .onConflict((conflict) => conflict.column('name').doUpdateSet((row) => ({ value: row.ref('excluded.value') })))
    .execute();
  return id;
}

async function readSettings(database: Kysely<Tables>): Promise<Settings> {
  const rows = await database.selectFrom('settings').selectAll().execute();
  const settings = new Map(rows.map(({ name, value }) => [name, value]));
  return { id: settings.get('id'), version: Number(settings.get('version') ?? 0) };
}
