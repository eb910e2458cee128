import { randomUUID } from 'node:crypto';
import { type Kysely, type RawBuilder, sql } from 'kysely';
import { InputError } from '../../shared/errors';
import type { Engine, Tables } from './database';

export type Migration = (engine: Engine) => readonly RawBuilder<unknown>[];

/** Entry n takes the schema from version n to n + 1. Add to the end; never change one that was released. */
export const MIGRATIONS: readonly Migration[] = [
  ({ blobType, serialKeyType }) => [
    sql`create table runs (
      id text primary key, kind text not null, name text not null, execution_id text not null,
      started_at_ms double precision not null, state text not null)`,
    sql`create table samples (
      study_id text not null, number integer not null, json text not null,
      primary key (study_id, number))`,
    sql`create table documents (
      owner text not null, key text not null, json text not null,
      primary key (owner, key))`,
    sql`create table files (
      owner text not null, key text not null, content ${blobType} not null,
      primary key (owner, key))`,
    sql`create table logs (
      study_id text not null, deployment_id text not null, step text not null, attempt integer not null,
      started_at_ms double precision not null, text ${blobType} not null,
      primary key (deployment_id, step, attempt))`,
    sql`create index logs_of_study on logs (study_id)`,
    sql`create table traces (
      study_id text not null, deployment_id text not null, replica text not null, repeat integer not null,
      json text not null, readings ${blobType} not null,
      primary key (deployment_id, replica, repeat))`,
    sql`create index traces_of_study on traces (study_id)`,
    sql`create table ledger (
      position ${serialKeyType}, deployment_id text not null, resource text not null, study_id text not null,
      json text not null,
      unique (deployment_id, resource))`,
    sql`create table leases (resource text primary key, holder text not null)`,
  ],
];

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
