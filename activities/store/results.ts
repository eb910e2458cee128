import type { Kysely } from 'kysely';
import type { StoredSample } from '../../shared/study/sample';
import type { Tables } from './database';
import type { RunState, Store, StoredRun } from './store';

export function runsIn(database: Kysely<Tables>): Store['runs'] {
  const all = database.selectFrom('runs').selectAll();
  const fromRow = (row: Tables['runs']): StoredRun => ({
    id: row.id,
    kind: row.kind as StoredRun['kind'],
    name: row.name,
    executionId: row.execution_id,
    startedAtMs: row.started_at_ms,
    state: row.state as RunState,
  });
  return {
    async add({ executionId, startedAtMs, ...run }) {
      await database
        .insertInto('runs')
        .values({ ...run, execution_id: executionId, started_at_ms: startedAtMs })
        .onConflict((conflict) => conflict.doNothing())
        .execute();
      return fromRow(await all.where('id', '=', run.id).executeTakeFirstOrThrow());
    },
    async setState(id, state) {
      await database.updateTable('runs').set({ state }).where('id', '=', id).execute();
    },
    async get(id) {
      const row = await all.where('id', '=', id).executeTakeFirst();
      return row && fromRow(row);
    },
    async list() {
      return (await all.orderBy('started_at_ms').orderBy('id').execute()).map(fromRow);
    },
  };
}

export function samplesIn(database: Kysely<Tables>): Store['samples'] {
  const all = database.selectFrom('samples').select('json');
  const fromRow = ({ json }: { json: string }): StoredSample => JSON.parse(json);
  return {
    async add(studyId, sample) {
      await database
        .insertInto('samples')
        .values({ study_id: studyId, number: sample.number, json: JSON.stringify(sample) })
        .onConflict((conflict) => conflict.doNothing())
        .execute();
      return fromRow(
        await all.where('study_id', '=', studyId).where('number', '=', sample.number).executeTakeFirstOrThrow(),
      );
    },
    async list(studyId, afterNumber = 0) {
      const rows = await all
        .where('study_id', '=', studyId)
        .where('number', '>', afterNumber)
        .orderBy('number')
        .execute();
      return rows.map(fromRow);
    },
  };
}
