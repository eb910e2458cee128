import type { Kysely } from 'kysely';
import type { Column, Trace } from '../../shared/study/trace';
import { type Tables, toBuffer } from './database';
import type { Store } from './store';

export function logsIn(database: Kysely<Tables>): Store['logs'] {
  return {
    async put({ studyId, deploymentId, startedAtMs, text, ...log }) {
      await database
        .insertInto('logs')
        // The text is stored as bytes, since PostgreSQL's text cannot hold the NUL that a script may print.
        .values({
          ...log,
          study_id: studyId,
          deployment_id: deploymentId,
          started_at_ms: startedAtMs,
          text: Buffer.from(text),
        })
        .onConflict((conflict) =>
          conflict
            .columns(['deployment_id', 'step', 'attempt'])
            .doUpdateSet((row) => ({ text: row.ref('excluded.text') })),
        )
        .execute();
    },
    async list(id) {
      const rows = await database
        .selectFrom('logs')
        .selectAll()
        .where((where) => where.or([where('study_id', '=', id), where('deployment_id', '=', id)]))
        .orderBy('started_at_ms')
        .orderBy('attempt')
        .execute();
      return rows.map((row) => ({
        studyId: row.study_id,
        deploymentId: row.deployment_id,
        step: row.step,
        attempt: row.attempt,
        startedAtMs: row.started_at_ms,
        text: toBuffer(row.text).toString(),
      }));
    },
  };
}

export function tracesIn(database: Kysely<Tables>): Store['traces'] {
  return {
    async put(studyId, { deploymentId, replica, repeat, trace }) {
      const packed = pack(trace);
      await database
        .insertInto('traces')
        .values({ study_id: studyId, deployment_id: deploymentId, replica, repeat, ...packed })
        .onConflict((conflict) => conflict.columns(['deployment_id', 'replica', 'repeat']).doUpdateSet(packed))
        .execute();
    },
    async list(studyId) {
      const rows = await database.selectFrom('traces').selectAll().where('study_id', '=', studyId).execute();
      const natural = new Intl.Collator('en', { numeric: true }).compare;
      return rows
        .sort(
          (a, b) => natural(a.deployment_id, b.deployment_id) || natural(a.replica, b.replica) || a.repeat - b.repeat,
        )
        .map((row) => ({
          deploymentId: row.deployment_id,
          replica: row.replica,
          repeat: row.repeat,
          trace: unpack(row),
        }));
    },
    async remove(deploymentId) {
      await database.deleteFrom('traces').where('deployment_id', '=', deploymentId).execute();
    },
  };
}

type PackedTrace = Pick<Tables['traces'], 'json' | 'readings'>;

interface TraceHeader {
  readonly name: string;
  readonly columns: readonly Omit<Column, 'values'>[];
}

/** The readings are float64: the times, and then each column in turn. */
function pack({ name, t, columns }: Trace): PackedTrace {
  const header: TraceHeader = { name, columns: columns.map(({ values: _, ...column }) => column) };
  const readings = new Float64Array(t.length * (columns.length + 1));
  [t, ...columns.map(({ values }) => values)].forEach((values, index) => {
    readings.set(values, index * t.length);
  });
  return { json: JSON.stringify(header), readings: Buffer.from(readings.buffer) };
}

function unpack({ json, readings }: PackedTrace): Trace {
  const { name, columns }: TraceHeader = JSON.parse(json);
  const numbers = new Float64Array(new Uint8Array(toBuffer(readings)).buffer);
  const rows = numbers.length / (columns.length + 1);
  const part = (index: number): Float64Array => numbers.slice(index * rows, (index + 1) * rows);
  return { name, t: part(0), columns: columns.map((column, index) => ({ ...column, values: part(index + 1) })) };
}
