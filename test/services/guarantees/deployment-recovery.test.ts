import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'libsql';
import { deployer } from '../../support/deployments';
import { eventually } from '../../support/eventually';
import { isAlive } from '../../support/processes';
import { devProject, project } from '../../support/sonde';

/** The first attempt spoils a file and hangs. A later one reports that file, and whether the first still runs. */
const MEASURED = `
if [ $SONDE_ATTEMPT = 1 ]; then
  echo 0 > data; echo v=-1 >> "$SONDE_METRICS"; echo $$ > "$OUT/orphan"
  exec sleep 600
fi
if ps -o stat= -p "$(cat "$OUT/orphan")" | grep -qv Z; then touch "$OUT/overlapped"; fi
echo "v=$(cat data)" >> "$SONDE_METRICS"`;

/** The length of the fault itself: several times what the store waits for a lock before it reports one. */
const LOCK_MS = 10_000;

const study = (run = MEASURED) => ({
  metrics: { v: {} },
  steps: [
    { id: 'init', run: 'echo 7 > data' },
    { id: 'bench', measure: true, run, retry: { attempts: 1, transient_attempts: 1 } },
  ],
});

async function measuring(env = {}) {
  const place = await devProject({}, { env });
  const running = await deployer(place).start(study());
  await eventually(() => running.read('orphan'));
  return { place, running };
}

async function expectMeasuredOnce(place, running, attempts) {
  expect(await running.handle.result()).toMatchObject({ status: 'ok', metrics: { v: 7 }, attempts, leaks: [] });
  expect([running.has('overlapped'), isAlive(running.read('orphan'))]).toEqual([false, false]);
  const store = await place.store();
  const samples = await store.samples.list(running.id);
  expect([samples.length, await store.ledger.list(), fs.readdirSync(path.join(place.home, 'hosts'))]).toEqual([
    1,
    [],
    [],
  ]);
  expect(samples[0].timeline.filter(({ step }) => step === 'main.bench').map(({ outcome }) => outcome)).toEqual([
    'interrupted',
    'ok',
  ]);
}

test.concurrent.each(['SIGKILL', 'SIGTERM'])(
  'after %s of the worker during a measurement, that step alone runs again, against no limit and after its orphan has ended',
  async (signal) => {
    const { place, running } = await measuring();
    await place.dev.kill(signal);
    await place.startWorker('dev', '--port', place.address.split(':')[1]);
    await expectMeasuredOnce(place, running, { 'main.init': 1, 'main.bench': 2 });
  },
);

test.concurrent('when the worker stays away, another on its machine destroys what it left and deploys again', async () => {
  const { place, running } = await measuring({ SONDE_HOST_LOST_SECONDS: '5' });
  await place.startWorker();
  await place.dev.kill();
  await expectMeasuredOnce(place, running, { 'main.init': 2, 'main.bench': 2 });
});

test.concurrent('a worker on another machine deploys again and lists the leftovers, until their worker returns', async () => {
  const { place, running } = await measuring({ SONDE_HOST_LOST_SECONDS: '5' });
  const elsewhere = project({}, { TEMPORAL_ADDRESS: place.address });
  fs.mkdirSync(elsewhere.home);
  fs.symlinkSync(path.join(place.home, 'store.db'), path.join(elsewhere.home, 'store.db'));
  await elsewhere.start(['worker']).said(/Task queue/);
  await place.dev.kill();
  const { status, leaks } = await running.handle.result();
  expect([status, isAlive(running.read('orphan'))]).toEqual(['ok', true]);
  expect(leaks).toMatchObject([
    { resource: expect.stringMatching(/^host main/), reason: expect.stringContaining('is away') },
  ]);

  await place.startWorker();
  const { destroyed } = await (await place.startWorkflow('cleanup', {})).result();
  expect([destroyed[0].resource, isAlive(running.read('orphan'))]).toEqual([leaks[0].resource, false]);
});

test.concurrent('a measurement outlasts kill -9 of the server and a locked store, and gives one sample', async () => {
  const place = await devProject();
  const run =
    'touch "$OUT/started"; until [ -e "$OUT/go" ]; do sleep 0.05; done; echo "v=$(cat data)" >> "$SONDE_METRICS"';
  const running = await deployer(place).start(study(run));
  await eventually(() => running.has('started'));
  process.kill(place.server.running().pid, 'SIGKILL');
  await place.dev.said(/Starting it again/);

  const database = new Database(path.join(place.home, 'store.db'));
  database.exec('pragma busy_timeout = 5000; begin immediate');
  fs.writeFileSync(path.join(running.out, 'go'), '');
  await sleep(LOCK_MS);
  database.exec('rollback');
  database.close();
  expect(await running.handle.result()).toMatchObject({
    status: 'ok',
    metrics: { v: 7 },
    attempts: { 'main.init': 1 },
  });
  expect(await (await place.store()).samples.list(running.id)).toHaveLength(1);
});
