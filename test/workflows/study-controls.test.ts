import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { Sonde } from '../../client';
import { anyFreePort } from '../../workers/server/ports';
import { eventually } from '../support/eventually';
import { gatedStudy } from '../support/gate';
import { devProject } from '../support/sonde';
import { quickStudy } from '../support/studies';

let place;
let sonde;
let httpPort;
let metricsPort;

beforeAll(async () => {
  [httpPort, metricsPort] = await Promise.all([anyFreePort(), anyFreePort()]);
  const flags = ['--http-port', String(httpPort), '--metrics', String(metricsPort), '--log-level', 'info'];
  place = await devProject({}, { env: { HOOK_KEY: 'open sesame' }, flags });
  sonde = await Sonde.connect({ address: place.address });
});
afterAll(() => sonde.close());

const temporalJson = async (...args) => JSON.parse((await place.temporal(...args, '--output', 'json')).stdout);
const update = (id, name, ...input) =>
  place.temporal('workflow', 'update', 'execute', '--workflow-id', id, '--name', name, ...input);

describe('from the Temporal CLI', () => {
  const execute = (id, input) => [
    'workflow',
    'execute',
    '--task-queue',
    'sonde',
    '--type',
    'study',
    '--workflow-id',
    id,
    '--input',
    JSON.stringify(input),
  ];

  test.concurrent('execute prints the result that export writes, and the study can be searched for', async () => {
    const file = place.write('cli.json', quickStudy({ name: 'from the cli', budget: 2 }));
    const { result } = await temporalJson(...execute('cli', { file }));
    expect(result.counts.ok).toBe(2);
    await place.sonde('export', 'cli', '--out', 'cli');
    // The CLI shows an empty list as null.
    const asShown = (_, value) => (Array.isArray(value) && value.length === 0 ? null : value);
    expect(JSON.parse(place.read('cli/result.json'), asShown)).toEqual(result);
    const query = 'SondeStudy = "from the cli" AND SondeStage = "completed" AND SondeDeployments = 2';
    await eventually(async () => (await temporalJson('workflow', 'list', '--query', query)).length === 1);
  });

  test.concurrent('a wrong study fails with all its errors', async () => {
    const file = place.write('wrong.yaml', 'space: {a: []}\nbudget: many\nrun: "true"');
    const { status, stdout } = await place.temporal(...execute('wrong', { file }));
    expect(status).toBe(1);
    expect(stdout).toMatch(/wrong.yaml:1: space.a.*wrong.yaml:2: budget/s);
  });

  test.concurrent('pause, extend and resume hold between rounds, and nonsense is rejected', async () => {
    const gate = gatedStudy({ budget: 2, sampler: { batch: 1 } });
    const study = await sonde.start({ study: gate.study }, { id: 'steered' });
    await gate.waiting();
    expect((await update('steered', 'resume')).stderr).toMatch(/not paused/);
    expect((await update('steered', 'extend', '--input', '-3')).stderr).toMatch(/whole number from 1/);
    await expect(study.extend({ time: '1h' })).rejects.toMatchObject({
      name: 'InputError',
      message: expect.stringMatching(/no limit on time/),
    });
    expect((await update('steered', 'pause')).status).toBe(0);
    expect((await update('steered', 'extend', '--input', '{"deployments": 1}')).status).toBe(0);
    gate.open();
    await eventually(async () => (await study.status()).spent.deployments === 1);
    const { queryResult } = await temporalJson('workflow', 'query', '--workflow-id', 'steered', '--type', 'status');
    expect(queryResult[0]).toMatchObject({
      stage: 'paused',
      running: 0,
      budget: { deployments: 3 },
      spent: { deployments: 1 },
      best: { objective: 'score' },
    });
    expect((await place.sonde('status', 'steered')).stdout).toMatch(/paused.*1 of 3 \(1 ok\)/s);
    expect((await update('steered', 'resume')).status).toBe(0);
    expect((await study.result()).counts.ok).toBe(3);
  });

  test.concurrent('finish lets the running deployment end, and concludes', async () => {
    const gate = gatedStudy({ budget: 6 });
    const study = await sonde.start({ study: gate.study }, { id: 'early' });
    await gate.waiting();
    expect((await update('early', 'finish')).status).toBe(0);
    await expect(study.extend(1)).rejects.toThrow(/is ending/);
    gate.open();
    expect(await study.result()).toMatchObject({ stoppedBy: 'finished', counts: { ok: 1 } });
  });

  test.concurrent('a schedule repeats a study, and each run has an id of its own', async () => {
    const input = JSON.stringify({ study: quickStudy({ budget: 1 }) });
    await place.temporal(
      'schedule',
      'create',
      '--schedule-id',
      'nightly',
      '--interval',
      '2s',
      '--remaining-actions',
      '2',
      '--overlap-policy',
      'BufferOne',
      '--workflow-id',
      'nightly',
      '--task-queue',
      'sonde',
      '--type',
      'study',
      '--input',
      input,
    );
    const store = await place.store();
    const completed = async () =>
      (await store.runs.list()).filter(({ id, state }) => id.startsWith('nightly-') && state === 'completed');
    const runs = await eventually(async () => (await completed()).length >= 2 && completed());
    expect(await store.samples.list(runs[1].id)).toHaveLength(1);
  });
});

test.concurrent('the HTTP API starts a study, and the client watches it to its end', async () => {
  const body = {
    workflowType: { name: 'study' },
    taskQueue: { name: 'sonde' },
    input: [{ study: quickStudy({ budget: 2 }) }],
  };
  const response = await fetch(`http://127.0.0.1:${httpPort}/api/v1/namespaces/default/workflows/by-http`, {
    method: 'POST',
    body: JSON.stringify(body),
  });
  expect(response.status).toBe(200);
  const seen = [];
  for await (const status of sonde.study('by-http').watch({ intervalMs: 100 })) seen.push(status);
  expect(seen.at(-1)).toMatchObject({
    stage: 'completed',
    spent: { deployments: 2 },
    recent: [{ number: 1 }, { number: 2 }],
  });
});

test.concurrent('an update that comes while the study is still opening takes effect', async () => {
  const study = await sonde.start({ study: quickStudy({ budget: 1 }) });
  expect(await study.extend(1)).toMatchObject({ budget: { deployments: 2 } });
  expect((await study.result()).counts.ok).toBe(2);
});

describe('the webhook', () => {
  async function notified(answers, keys = {}) {
    const deliveries = [];
    const server = http.createServer(async (request, response) => {
      deliveries.push({ headers: request.headers, body: await text(request) });
      response.writeHead(answers[deliveries.length - 1]).end();
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const notify = { url: `http://127.0.0.1:${server.address().port}/private-path`, secret: 'HOOK_KEY' };
    const study = await sonde.start({ study: quickStudy({ budget: 1, notify, ...keys }) });
    const result = await study.result().catch((error) => error);
    server.close();
    return { deliveries, result };
  }

  test.concurrent('is signed, and retried with the same delivery id', async () => {
    const { deliveries, result } = await notified([503, 200]);
    const { headers, body } = deliveries[1];
    const signed = `${headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`;
    expect(headers['webhook-signature']).toBe(
      `v1,${createHmac('sha256', 'open sesame').update(signed).digest('base64')}`,
    );
    expect(JSON.parse(body)).toEqual({
      deliveryId: deliveries[0].headers['webhook-id'],
      studyId: result.id,
      state: 'completed',
      result,
    });
  });

  test.concurrent('that refuses is a warning, which does not give its path away', async () => {
    const { deliveries, result } = await notified([404]);
    expect(deliveries).toHaveLength(1);
    expect(result.warnings.at(-1)).toEqual({
      kind: 'not-notified',
      message: expect.stringMatching(/^The webhook at 127.0.0.1:\d+ answered 404.$/),
    });
  });

  test.concurrent('tells of a failed study too', async () => {
    const { deliveries } = await notified([200], { run: 'exit 3' });
    expect(JSON.parse(deliveries[0].body)).toMatchObject({
      state: 'failed',
      reason: expect.stringContaining('Every deployment failed'),
    });
  });
});

test('the worker serves Prometheus metrics and logs lines of JSON', async () => {
  expect(await (await fetch(`http://127.0.0.1:${metricsPort}/metrics`)).text()).toMatch(
    /temporal_workflow_completed.*workflow_type="study"/,
  );
  const entries = place.dev.stderr
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
  expect(entries).toContainEqual(
    expect.objectContaining({ level: 'INFO', time: expect.any(String), taskQueue: 'sonde' }),
  );
});
