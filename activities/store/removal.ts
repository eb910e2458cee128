import type { Kysely } from 'kysely';
import type { Engine, Tables } from './database';
import type { Store } from './store';

export function removalIn(database: Kysely<Tables>, engine: Engine): Store['removal'] {
  return {
    async remove(ids, owners) {
      await database.transaction().execute(async (transaction) => {
        for (const owner of [...ids, ...owners]) {
          await transaction.deleteFrom('documents').where('owner', '=', owner).execute();
        }
        // Only documents hold steps' outputs. To overwrite the rest would take as much free disk as it is to free.
        await engine.withoutOverwriting(transaction, async () => {
          await transaction.deleteFrom('files').where('owner', 'in', ids).execute();
          for (const table of ['samples', 'logs', 'traces'] as const) {
            await transaction.deleteFrom(table).where('study_id', 'in', ids).execute();
          }
        });
        await transaction.deleteFrom('runs').where('id', 'in', ids).execute();
      });
    },
    compact: () => engine.compact(database),
    bytes: () => engine.bytes(database),
  };
}
