import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { isListening } from '../../../activities/hosts/local/network';
import { anyFreePort } from '../../../workers/server/ports';
import { eventually } from '../../support/eventually';
import { devProject, launch, project, temporalProgram } from '../../support/sonde';

const FOREIGN = { origin: 'http://foreign.test', 'content-type': 'text/plain' };

/** Asks to start a workflow that no worker takes. The status is undefined where nothing answers in HTTP/1. */
async function post(port, id, headers = {}) {
  const request = http.request({
    host: '127.0.0.1',
    port,
    method: 'POST',
    path: `/api/v1/namespaces/default/workflows/${id}`,
    headers,
    agent: false,
  });
  request.end(JSON.stringify({ workflowType: { name: 'study' }, taskQueue: { name: 'nobody' } }));
  const [reply] = await once(request, 'response').catch(() => []);
  return { status: reply?.statusCode, body: reply && (await text(reply)) };
}

/** The ports of 127.0.0.1 on which these processes listen, as the kernel lists them. */
function loopbackPortsOf(...pids) {
  const held = pids.flatMap((pid) =>
    fs.readdirSync(`/proc/${pid}/fd`).map((name) => fs.statSync(`/proc/${pid}/fd/${name}`, { throwIfNoEntry: false })),
  );
  return [...fs.readFileSync('/proc/net/tcp', 'utf8').matchAll(/: 0100007F:(\w+) \S+ 0A(?: +\S+){5} +(\d+)/g)]
    .filter(([, , inode]) => held.some((file) => file?.isSocket() && file.ino === Number(inode)))
    .map(([, port]) => Number.parseInt(port, 16));
}

const hasWorkflow = (place, id) =>
  place.client.workflow
    .getHandle(id)
    .describe()
    .then(Boolean, () => false);

const onLinux = process.platform === 'linux' ? test.concurrent : test.skip;

onLinux('no port starts a workflow for a foreign origin, or for a foreign name that leads to loopback', async () => {
  const place = await devProject();
  const ports = loopbackPortsOf(place.server.running().pid, place.dev.child.pid);
  expect(ports.length).toBeGreaterThan(3);
  for (const port of ports) {
    const host = `foreign.test:${port}`;
    await post(port, 'by-origin', FOREIGN);
    await post(port, 'by-name', { host, origin: `http://${host}`, cookie: '_csrf=t', 'x-csrf-token': 't' });
  }
  expect([await hasWorkflow(place, 'by-origin'), await hasWorkflow(place, 'by-name')]).toEqual([false, false]);
});

test.concurrent('--http-port serves programs and no web page, also after the command that asked for it has left', async () => {
  const port = await anyFreePort();
  const place = await devProject({}, { flags: ['--http-port', String(port)] });
  for (const headers of [
    FOREIGN,
    { origin: 'null' },
    { origin: 'http://127.0.0.1:1' },
    { 'sec-fetch-site': 'cross-site' },
    { host: `foreign.test:${port}` },
    { host: `localhost.foreign.test:${port}` },
  ]) {
    expect(await post(port, 'page', headers)).toEqual({ status: 403, body: expect.stringContaining('Sonde refuses') });
  }
  expect(await hasWorkflow(place, 'page')).toBe(false);
  expect((await post(port, 'curl')).status).toBe(200);

  await place.startWorker();
  await place.dev.kill();
  await eventually(async () => (await post(port, 'heir', { host: `localhost:${port}` })).status === 200);
  expect((await post(port, 'page', FOREIGN)).status).toBe(403);
});

test.concurrent('a server that 0.1.0 left running is replaced, and its database is kept', async () => {
  const place = project();
  const folder = path.join(place.home, 'temporal');
  const grpc = await anyFreePort();
  const ports = { grpc, ui: await anyFreePort([grpc]) };
  fs.mkdirSync(folder, { recursive: true });
  const flags = [`--db-filename=${folder}/temporal.db`, '--ip=127.0.0.1', `--port=${grpc}`, `--ui-port=${ports.ui}`];
  const temporal = await temporalProgram();
  const old = launch(temporal, ['server', 'start-dev', ...flags, '--namespace=earlier'], {
    env: { TEMPORAL_VERSION_CHECK_DISABLED: '1' },
  });
  await old.said(/Temporal UI/);
  await eventually(() => isListening(ports.ui));
  place.write('.sonde/temporal/server.json', { pid: old.child.pid, ports });
  place.write('.sonde/temporal/server.log', old.stdout);

  const [, ui] = await place.start(['dev', '--port', String(grpc)]).said(/Web UI +\S+:(\d+)/);
  expect(place.server.running().pid).not.toBe(old.child.pid);
  expect((await post(ui, 'page', { host: 'foreign.test' })).status).toBe(403);
  expect((await fetch(`http://127.0.0.1:${ui}/api/v1/namespaces/earlier`)).status).toBe(200);
});
