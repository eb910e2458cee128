// The activities are the built ones, since their threads cannot load TypeScript.
import fs from 'node:fs';
import path from 'node:path';
import { MockActivityEnvironment } from '@temporalio/testing';
import { DefaultLogger } from '@temporalio/worker';
import { asActivity } from '../../dist/activities/activity';
import { MeasurementLock } from '../../dist/activities/compute/measurement-lock';
import { ComputePool } from '../../dist/activities/compute/pool';
import { createDeploymentActivities } from '../../dist/activities/deployment';
import { createHostProviders } from '../../dist/activities/hosts/providers';
import { openStore } from '../../dist/activities/store/open';
import { afterFile } from '../support/cleanup';
import { eventually } from '../support/eventually';
import { temporaryFolder } from '../support/folders';

const environmentOf = (attempt, activityId = 'any') =>
  new MockActivityEnvironment({ attempt, activityId }, { logger: new DefaultLogger('ERROR') });

/** Runs activities with no server, which would wait ever longer between attempts. */
async function launched(study) {
  const out = temporaryFolder();
  const home = path.join(out, 'home');
  fs.mkdirSync(home);
  const store = await openStore({ home });
  const context = { home, store, environment: { ...process.env, OUT: out } };
  const hosts = createHostProviders(context);
  const measurementLock = new MeasurementLock();
  const pool = new ComputePool(measurementLock);
  const workerOn = (machine) =>
    createDeploymentActivities({ ...context, hosts, machine, workerQueue: machine, measurementLock, pool });
  const run = (action) => environmentOf(1).run(action);
  const worker = workerOn('here');
  const input = { study: { space: { n: [1] }, budget: 1, telemetry: false, ...study }, configuration: { n: 1 } };
  const opened = await run(() => worker.openDeployment(input));
  const order = { ...opened, deploymentId: opened.studyId, isAlone: true };
  const { launch, replicas } = await run(() => worker.planLaunch(order, 'first'));
  afterFile(async () => {
    await run(() => worker.destroyResources(order.deploymentId, []));
    await Promise.all([hosts.close(), pool.close(), store.close()]);
  });
  await run(() => worker.createHost(launch, replicas[0]));
  return { launch, replica: replicas[0], workerOn, run, has: (name) => fs.existsSync(path.join(out, name)) };
}

test('a step outlasts more stopped workers than any limit on failures allows', async () => {
  const stops = 7;
  const script = `if [ $SONDE_ATTEMPT -le ${stops} ]; then touch "$OUT/began-$SONDE_ATTEMPT"; exec sleep 600; fi
    [ $SONDE_ATTEMPT = ${stops + 2} ]`;
  const { launch, replica, workerOn, has } = await launched({
    steps: [{ id: 'bench', run: script, retry: { attempts: 2, transient_attempts: 1 } }],
  });
  const begin = (attempt) => {
    const environment = environmentOf(attempt);
    const ended = environment.run(() => workerOn('here').runStep(launch, replica, 'bench')).catch((error) => error);
    return { ended, stop: () => environment.cancel('WORKER_SHUTDOWN') };
  };
  for (let attempt = 1; attempt <= stops; attempt++) {
    const { ended, stop } = begin(attempt);
    await Promise.race([ended, eventually(() => has(`began-${attempt}`))]);
    stop();
    expect(await ended).toMatchObject({ name: 'CancelledFailure' });
  }
  // Its first real failure still leaves it a second attempt.
  expect(await begin(stops + 1).ended).toMatchObject({ type: 'StepFailed', nonRetryable: false });
  expect(await begin(stops + 2).ended).toBeUndefined();
});

test('attempts that were lost with their worker do not count toward the four unforeseen errors', async () => {
  const endings = [];
  for (const attempt of [10, 11, 12, 13]) {
    const failing = () => asActivity(() => Promise.reject(new Error('unforeseen')));
    endings.push(
      await environmentOf(attempt, 'failing')
        .run(failing)
        .catch(({ type, message }) => type ?? message),
    );
  }
  expect(endings).toEqual(['unforeseen', 'unforeseen', 'unforeseen', 'WorkerFailed']);
});

test('a host that scripts made is destroyed only on the machine that holds its state', async () => {
  const host = {
    kind: 'script',
    create: 'echo address=127.0.0.1 >> "$SONDE_OUTPUT"',
    exec: 'sh',
    destroy: 'touch "$OUT/destroyed"',
  };
  const { launch, workerOn, run, has } = await launched({ hosts: { default: host }, run: 'true' });
  const destroyOn = (machine) => run(() => workerOn(machine).destroyResources(launch.deploymentId, []));
  expect(await destroyOn('elsewhere')).toMatchObject({ destroyed: [], handover: { worker: { taskQueue: 'here' } } });
  expect(has('destroyed')).toBe(false);
  await destroyOn('here');
  expect(has('destroyed')).toBe(true);
});
