import fs from 'node:fs';
import path from 'node:path';
import { openStore } from '../../activities/store/open';
import { Sonde } from '../../client';
import { describeStore } from '../store/contract';
import { eventually } from '../support/eventually';
import { temporaryFolder } from '../support/folders';
import { devProject, project } from '../support/sonde';
import { quickStudy, REPORT_SCORE } from '../support/studies';
import { startPostgres } from './support/postgres';

let postgres;

beforeAll(async () => {
  postgres = await startPostgres();
});

describeStore('PostgreSQL', async () => {
  const databaseUrl = postgres.newDatabase('contract');
  return () => openStore({ home: temporaryFolder(), databaseUrl });
});

test('a database that cannot be had is named, without its password', async () => {
  const url = postgres.newDatabase('present').replace('postgres@', 'postgres:hunter2@').replace('present', 'absent');
  const { status, stderr } = await project({}, { SONDE_DATABASE_URL: url }).sonde('list');
  expect({ status, stderr }).toEqual({
    status: 1,
    stderr: expect.stringMatching(/Cannot open the store at postgres:\/\/127.0.0.1:\d+\/absent: .*does not exist/),
  });
  expect(stderr).not.toContain('hunter2');
});

test('three workers with separate folders finish with an exact budget after one is killed for good', async () => {
  const env = { SONDE_DATABASE_URL: postgres.newDatabase('team'), SONDE_HOST_LOST_SECONDS: '5' };
  const notes = temporaryFolder();
  const script = `echo "$WORKER" >> "$NOTES/ran"; if [ "$WORKER" = doomed ]; then touch "$NOTES/caught"; sleep 600; fi; sleep 0.3; ${REPORT_SCORE}`;
  const study = quickStudy({
    space: { a: { min: 1, max: 9 }, b: { min: 1, max: 9 } },
    budget: 30,
    parallel: 6,
    env: { NOTES: notes },
    run: '. "$SONDE_SOURCE/bench.sh"',
  });
  const first = await devProject(
    { 'study.json': JSON.stringify(study), 'bench.sh': script },
    { env: { ...env, WORKER: 'first' } },
  );
  const handle = await new Sonde(first.client).start({ file: 'study.json' }, { id: 'team' });
  await handle.pause();
  const [second, doomed] = ['second', 'doomed'].map((WORKER) =>
    project({}, { ...env, WORKER, TEMPORAL_ADDRESS: first.address }),
  );
  const workers = [second, doomed].map((place) => place.start(['worker']));
  await Promise.all(workers.map((worker) => worker.said(/Task queue/)));
  await handle.resume();

  await eventually(() => fs.existsSync(path.join(notes, 'caught')));
  await workers[1].kill();
  postgres.restart();
  const result = await handle.result();

  expect(result.counts).toEqual({ ok: 30, failed: 0, infeasible: 0, timeout: 0 });
  const samples = await (await second.store()).samples.list('team');
  expect(new Set(samples.map(({ metrics }) => metrics.score)).size).toBe(30);
  expect(samples.filter(({ configuration: { a, b }, metrics }) => metrics.score !== 10 * a + b)).toEqual([]);
  expect(new Set(fs.readFileSync(path.join(notes, 'ran'), 'utf8').trim().split('\n'))).toEqual(
    new Set(['first', 'second', 'doomed']),
  );
  expect(result.leaks).toContainEqual(
    expect.objectContaining({ reason: expect.stringContaining('that worker is away') }),
  );

  expect((await doomed.sonde('cleanup')).status).toBe(0);
  expect(fs.readdirSync(path.join(doomed.home, 'hosts'))).toEqual([]);
}, 300_000);
