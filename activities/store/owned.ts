import { type Kysely, type RawBuilder, sql } from 'kysely';
import { type Tables, toBuffer } from './database';
import type { Store } from './store';

/** This avoids LIKE, in which a user's `%` and `_` would be patterns. */
function startsWith(column: 'owner' | 'key', prefix: string): RawBuilder<boolean> {
  return sql<boolean>`substr(${sql.ref(column)}, 1, ${[...prefix].length}) = ${prefix}`;
}

function under(owner: string, prefix: string): RawBuilder<boolean> {
  return sql<boolean>`owner = ${owner} and ${startsWith('key', prefix)}`;
}

/** Rows are sorted here rather than in SQL, where the order depends on the database's locale. */
function byKey(left: { key: string }, right: { key: string }): number {
  return left.key < right.key ? -1 : 1;
}

export function documentsIn(database: Kysely<Tables>): Store['documents'] {
  const all = database.selectFrom('documents').select(['key', 'json']);
  return {
    async put(owner, key, value) {
      const json = JSON.stringify(value ?? null);
      await database
        .insertInto('documents')
        .values({ owner, key, json })
        .onConflict((conflict) =>
          conflict.columns(['owner', 'key']).doUpdateSet((row) => ({ json: row.ref('excluded.json') })),
        )
        .execute();
    },
    async get(owner, key) {
      const row = await all.where('owner', '=', owner).where('key', '=', key).executeTakeFirst();
      return row && JSON.parse(row.json);
    },
    async list(owner, prefix = '') {
      const rows = await all.where(under(owner, prefix)).execute();
      return new Map(rows.sort(byKey).map(({ key, json }) => [key, JSON.parse(json)]));
    },
    async owners(prefix) {
      const query = database.selectFrom('documents').select('owner').distinct().where(startsWith('owner', prefix));
      return (await query.execute()).map(({ owner }) => owner);
    },
    async remove(owner, prefix = '') {
      await database.deleteFrom('documents').where(under(owner, prefix)).execute();
    },
  };
}

export function filesIn(database: Kysely<Tables>): Store['files'] {
  const all = database.selectFrom('files');
  return {
    async put(owner, path, content) {
      await database
        .insertInto('files')
        .values({ owner, key: path, content: toBuffer(content) })
        .onConflict((conflict) =>
          conflict.columns(['owner', 'key']).doUpdateSet((row) => ({ content: row.ref('excluded.content') })),
        )
        .execute();
    },
    async get(owner, path) {
      const row = await all.select('content').where('owner', '=', owner).where('key', '=', path).executeTakeFirst();
      return row && toBuffer(row.content);
    },
    async paths(owner, prefix = '') {
      return (await all.select('key').where(under(owner, prefix)).execute()).sort(byKey).map(({ key }) => key);
    },
    async remove(owner, prefix = '') {
      await database.deleteFrom('files').where(under(owner, prefix)).execute();
    },
  };
}
