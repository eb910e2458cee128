import { Kysely, sql } from 'kysely';
import { MIGRATIONS, migrate } from '../../activities/store/migrations';
import { openStore } from '../../activities/store/open';
import { sqliteEngine } from '../../activities/store/sqlite';
import { temporaryFolder } from '../support/folders';
import { describeStore } from './contract';

describeStore('SQLite', async () => {
  const home = temporaryFolder();
  await (await openStore({ home })).close();
  return () => openStore({ home });
});

async function storeWithDocument() {
  const home = temporaryFolder();
  const store = await openStore({ home });
  await store.documents.put('owner', 'key', 'kept');
  await store.close();
  const engine = sqliteEngine(home);
  return { home, id: store.id, engine, database: new Kysely({ dialect: engine.dialect }) };
}

test('a later migration keeps the id and the data, and then this version refuses the store', async () => {
  const { home, id, engine, database } = await storeWithDocument();
  expect(
    await migrate(database, engine, [...MIGRATIONS, () => [sql`alter table documents add column note text`]]),
  ).toBe(id);
  expect(await database.selectFrom('documents').select(['json', 'note']).execute()).toEqual([
    { json: '"kept"', note: null },
  ]);
  await database.destroy();
  await expect(openStore({ home })).rejects.toThrow(/written by a newer Sonde.*Upgrade/);
});

test('a migration that fails half-way changes nothing', async () => {
  const { home, engine, database } = await storeWithDocument();
  const broken = () => [sql`drop table documents`, sql`not sql`];
  await expect(migrate(database, engine, [...MIGRATIONS, broken])).rejects.toThrow(/syntax/);
  await database.destroy();
  const store = await openStore({ home });
  expect(await store.documents.get('owner', 'key')).toBe('kept');
  await store.close();
});

test('a damaged store is named', async () => {
  const home = temporaryFolder({ 'store.db': 'this is not a database, and is long enough to be read as one' });
  await expect(openStore({ home })).rejects.toThrow(/Cannot open the store at .*store\.db/);
});
