import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { Client } from '@temporalio/client';
import { InputError, Sonde, Unavailable } from '../../../dist/client';
import { afterFile } from '../../support/cleanup';
import { eventually } from '../../support/eventually';
import { gatedStudy } from '../../support/gate';
import { isAlive } from '../../support/processes';
import { devProject, launch } from '../../support/sonde';
import { quickStudy } from '../../support/studies';
import { addNamespace, dependentProject, historiesOf } from './support';

const GOAL = { maximize: 'a + b', require: 'score <= 25' };

/** AES-GCM, with the key that `keyed` is given. */
const CODEC = `
const { createCipheriv, createDecipheriv, randomBytes } = require('node:crypto');
exports.keyed = (key) => ({
  encode: async (payloads) => payloads.map(({ metadata, data }) => {
    const nonce = randomBytes(12);
    const cipher = createCipheriv('aes-256-gcm', Buffer.alloc(32, key), nonce);
    const sealed = Buffer.concat([cipher.update(Buffer.from(data ?? [])), cipher.final()]);
    const encoding = Buffer.from('binary/encrypted');
    return { metadata: { encoding, inner: metadata.encoding, nonce, tag: cipher.getAuthTag() }, data: sealed };
  }),
  decode: async (payloads) => payloads.map(({ metadata, data }) => {
    if (!metadata.nonce) return { metadata, data };
    const cipher = createDecipheriv('aes-256-gcm', Buffer.alloc(32, key), metadata.nonce).setAuthTag(metadata.tag);
    return { metadata: { encoding: metadata.inner }, data: Buffer.concat([cipher.update(Buffer.from(data)), cipher.final()]) };
  }),
});
exports.codec = exports.keyed('right');
`;

const CALLING_WORKFLOW = `
const { CancellationScope, condition, createNexusServiceClient, setHandler, defineSignal } = require('@temporalio/workflow');
const { sondeService } = require('sonde/nexus');
const reasonOf = (error) => (error.cause ? reasonOf(error.cause) : (error.type ?? error.name) + ': ' + error.message);

exports.caller = async ({ study, endless, goal }) => {
  let mayCancel = false;
  setHandler(defineSignal('cancel'), () => void (mayCancel = true));
  const sonde = createNexusServiceClient({ service: sondeService, endpoint: 'profiler' });
  const { id: studyId, counts } = await sonde.executeOperation('study', { study });
  const scope = new CancellationScope();
  const long = await scope.run(() => sonde.startOperation('study', { study: endless, id: 'endless' }));
  const cancelled = long.result().catch((error) => error.cause.name);
  await condition(() => mayCancel);
  const [predictions, recommendation, unknown, taken] = await Promise.all([
    sonde.executeOperation('predict', { studyId, configurations: [{ a: 1, b: 2 }] }),
    sonde.executeOperation('recommend', { studyId, goal }),
    sonde.executeOperation('predict', { studyId: 'nobody', configurations: [] }).catch(reasonOf),
    sonde.executeOperation('study', { study, id: 'endless' }).catch(reasonOf),
  ]);
  scope.cancel();
  return { counts, predictions, recommendation, unknown, taken, cancelled: await cancelled };
};
`;

const CALLING_WORKER = `
const { NativeConnection, Worker } = require('@temporalio/worker');
NativeConnection.connect({ address: process.argv[2] })
  .then((connection) => Worker.create({ connection, namespace: 'shop', taskQueue: 'shop', workflowsPath: require.resolve('./workflows') }))
  .then((worker) => worker.run());
`;

let place;
let sonde;
let study;

async function connect(options = {}) {
  const connected = await Sonde.connect({ address: place.address, namespace: 'default', ...options });
  afterFile(() => connected.close());
  return connected;
}

async function refusalOf(call, type = InputError) {
  const error = await call.then(
    () => undefined,
    (thrown) => thrown,
  );
  expect(error).toBeInstanceOf(type);
  return error.message;
}

beforeAll(async () => {
  place = await devProject({ 'codec.js': CODEC, 'allowed/study.json': JSON.stringify(quickStudy({ budget: 2 })) });
  await Promise.all(['shop', 'secret'].map((name) => addNamespace(place, name)));
  sonde = await connect();
  study = await sonde.start({ study: quickStudy({ budget: 6, parallel: 3 }) }, { id: 'whole' });
  await study.result();
});

test('the workflows, the handle and the fetched model give the same answers about a study that has ended', async () => {
  const configurations = [
    { a: 3, b: 1 },
    { a: 1.5, b: 2 },
  ];
  const model = await study.model();
  const predictions = await (await place.startWorkflow('predict', { studyId: 'whole', configurations })).result();
  expect(predictions[0].metrics.score.value).toBe(31);
  expect(predictions).toEqual(model.predictAll(configurations));
  expect(await study.predict(configurations)).toEqual(predictions);
  expect(await study.predict(configurations[0])).toEqual(model.predict(configurations[0]));
  const recommendation = await study.recommend(GOAL);
  expect(recommendation.answer.configuration).toEqual({ a: 2, b: 2 });
  expect(recommendation).toEqual(model.recommend(GOAL));
});

test('the handle fetches what an export writes, and a model of over 2 MB in histories of under 1.5 MB', async () => {
  await place.sonde('export', 'whole', '--out', 'out');
  for (const name of ['report.html', 'samples.csv'])
    expect(String(await study.file(name))).toBe(place.read(`out/${name}`));

  // A study that large would take minutes, so this model is given a long name that does not compress.
  const large = { ...JSON.parse(place.read('out/model.json')), name: randomBytes(1_800_000).toString('base64') };
  const { files } = await place.store();
  await files.put('whole', 'model.json', Buffer.from(JSON.stringify(large)));
  expect(JSON.stringify(await study.model()) === JSON.stringify(large)).toBe(true);
  await files.put('whole', 'model.json', Buffer.from(place.read('out/model.json')));
  const histories = await historiesOf(place.client, 'WorkflowType = "file"', 7);
  const sizes = histories.map((events) =>
    events.reduce((total, event) => total + event.constructor.encode(event).finish().length, 0),
  );
  expect(Math.max(...sizes)).toBeLessThan(1_500_000);
});

test('the client throws only its own errors, each with the cause', async () => {
  const nobody = sonde.study('nobody');
  const cases = [
    [() => study.extend(1), /"whole" has ended/],
    [() => study.pause(), /"whole" has ended/],
    ...['status', 'isRunning', 'result', 'finish', 'cancel'].map((name) => [
      () => nobody[name](),
      /no workflow "nobody"/,
    ]),
    [() => nobody.watch().next(), /no workflow "nobody"/],
    [() => nobody.model(), /holds no study "nobody"/],
    [() => study.file('reprot.html'), /Did you mean "report.html"/],
    [() => study.predict([{ a: 1, b: 1 }, { a: 9 }]), /^configurations\[1\]: a=9 is outside/],
    [() => study.predict(Array(200_000).fill({ a: 1, b: 1 })), /Send less at a time/],
    [() => study.predict({ a: 1n }), /must be JSON/],
    [() => study.recommend(), /the study has none of its own/],
    [() => study.recommend({ minimize: 'scoer' }), /^goal.minimize: .*Did you mean "score"/],
    [async () => (await sonde.start(null)).result(), /must be either/],
    [async () => (await connect({ namespace: 'nowhere' })).study('whole').status(), /no namespace "nowhere"/],
  ];
  await Promise.all(cases.map(async ([call, message]) => expect(await refusalOf(call())).toMatch(message)));
  const unserved = sonde.study('whole', { taskQueue: 'empty', timeoutMs: 1000 });
  expect(await refusalOf(unserved.recommend(GOAL), Unavailable)).toMatch(/No worker of the task queue "empty"/);
});

test('a running study answers from its samples so far, and watching it makes no query until there is news', async () => {
  const gated = gatedStudy({}, 2);
  let queries = 0;
  const counting = {
    query(input, next) {
      queries++;
      return next(input);
    },
  };
  const client = new Client({ connection: place.client.connection, interceptors: { workflow: [counting] } });
  const running = await new Sonde(client).start({ study: gated.study }, { id: 'running' });
  await gated.waiting();
  expect(await refusalOf(sonde.start({ study: gated.study }, { id: 'running' }))).toMatch(/running already/);
  const [, row] = String(await running.file('samples.csv')).split('\n');
  const [a, b, score] = row.split(',').map(Number);
  expect((await running.predict({ a, b })).metrics.score.value).toBe(score);

  const seen = [];
  for await (const status of running.watch({ intervalMs: 10 })) {
    if (seen.push(status) === 20) {
      expect(queries).toBeLessThan(3);
      gated.open();
    }
  }
  expect(seen[19]).toMatchObject({ running: 1, spent: { deployments: 2 } });
  expect(seen.at(-1)).toMatchObject({ stage: 'completed', spent: { deployments: 4 } });
});

test('a workflow in another namespace runs, asks and cancels studies through Nexus', async () => {
  const target = { worker: { namespace: 'default', taskQueue: 'sonde' } };
  await place.client.connection.operatorService.createNexusEndpoint({ spec: { name: 'profiler', target } });
  const cwd = dependentProject({ 'workflows.js': CALLING_WORKFLOW, 'worker.js': CALLING_WORKER });
  const worker = launch(process.execPath, ['worker.js', place.address], { cwd });
  await worker.said(/RUNNING/);
  const endless = gatedStudy();
  const shop = new Client({ connection: place.client.connection, namespace: 'shop' });
  const args = [{ study: quickStudy({ budget: 6, parallel: 3 }), endless: endless.study, goal: GOAL }];
  const caller = await shop.workflow.start('caller', { workflowId: 'caller', taskQueue: 'shop', args });
  const [pid] = await endless.waiting();
  await caller.signal('cancel');

  expect(await caller.result()).toMatchObject({
    counts: { ok: 6 },
    predictions: [{ metrics: { score: { value: 12 } } }],
    recommendation: { answer: { configuration: { a: 2, b: 2 } } },
    unknown: expect.stringMatching(/^BadInput: The store holds no study "nobody"/),
    taken: expect.stringMatching(/^BAD_REQUEST: "endless" is running already/),
    cancelled: 'CancelledFailure',
  });
  expect(isAlive(pid)).toBe(false);
  expect(await (await place.store()).runs.get('endless')).toMatchObject({ state: 'cancelled' });
  await worker.kill();
});

describe('a payload codec', () => {
  let keyed;
  let env;

  beforeAll(async () => {
    ({ keyed } = require(path.join(place.folder, 'codec.js')));
    env = { TEMPORAL_ADDRESS: place.address, TEMPORAL_NAMESPACE: 'secret', SONDE_CODEC: 'codec.js' };
    await place.start(['worker', '--studies', 'allowed'], env).said(/Task queue/);
  });

  test('keeps every payload of a worker, a command and a client out of the histories', async () => {
    const run = await place.start(['run', 'allowed/study.json', '--no-worker', '--json'], env).done;
    const secret = await connect({ namespace: 'secret', codec: keyed('right') });
    const handle = secret.study(JSON.parse(run.stdout).id);
    const { configuration, value } = (await handle.result()).metrics.score.best.measured;
    expect((await handle.predict(configuration)).metrics.score.value).toBe(value);
    const textOf = (histories) =>
      histories
        .flatMap((events) => events.map((event) => Buffer.from(event.constructor.encode(event).finish())))
        .join();
    expect(textOf(await historiesOf(secret.client, '', 4))).not.toContain('score');
    expect(textOf(await historiesOf(place.client, 'WorkflowId = "whole"'))).toContain('score');

    const plain = await connect({ namespace: 'secret' });
    expect(await refusalOf(plain.study(handle.id).result())).toMatch(
      /"binary\/encrypted", and no payload codec is set/,
    );
  });

  test('that the worker lacks, or whose key differs, fails a start or an update and harms no running study', async () => {
    const encrypting = await connect({ codec: keyed('right') });
    const lacking = /^The worker cannot read the input.*no payload codec is set.*SONDE_CODEC/;
    const refused = await encrypting.start({ study: quickStudy() });
    expect(await refusalOf(refused.result())).toMatch(lacking);
    expect(await refusalOf(refused.watch().next())).toMatch(/no payload codec is set/);
    expect(await refusalOf(encrypting.study('whole').recommend(GOAL))).toMatch(lacking);
    const gated = gatedStudy({ budget: 1 });
    const running = await sonde.start({ study: gated.study });
    expect(await refusalOf(encrypting.study(running.id).extend(1))).toMatch(lacking);
    gated.open();
    expect((await running.result()).counts.ok).toBe(1);

    const wrong = await connect({ namespace: 'secret', codec: keyed('wrong') });
    expect(await refusalOf((await wrong.start({ file: 'study.json' })).result())).toMatch(/the right key/);
  });

  test('on a worker with --studies, no question reaches a study from outside that folder', async () => {
    const outside = (await connect({ namespace: 'secret', codec: keyed('right') })).study('whole');
    for (const call of [() => outside.predict({ a: 1, b: 1 }), () => outside.recommend(GOAL), () => outside.model()])
      expect(await refusalOf(call())).toMatch(/only the studies in its --studies folder/);
  });

  test('on a service that is not embedded, heartbeats are seconds apart, and a cancel still arrives', async () => {
    const gated = gatedStudy();
    fs.writeFileSync(path.join(place.folder, 'allowed/gated.json'), JSON.stringify(gated.study));
    const secret = await connect({ namespace: 'secret', codec: keyed('right') });
    const running = await secret.start({ file: 'gated.json' });
    await gated.waiting();
    const { raw } = await secret.client.workflow.getHandle(running.id).describe();
    const deployment = secret.client.workflow.getHandle(raw.pendingChildren[0].workflowId);
    // With a heartbeat each second, as on the embedded server, this never comes true.
    let last = Infinity;
    await eventually(async () => {
      const time = (await deployment.describe()).raw.pendingActivities[0].lastHeartbeatTime;
      const before = last;
      last = time ? Number(time.seconds) + time.nanos / 1e9 : Infinity;
      return time && last - before > 3;
    });
    await running.cancel();
    await expect(running.result()).rejects.toMatchObject({ reason: 'Cancelled' });
  });
});
