import fs from 'node:fs';
import path from 'node:path';
import { loadModel, Sonde } from '../../client';
import { eventually } from '../support/eventually';
import { gatedStudy } from '../support/gate';
import { isAlive } from '../support/processes';
import { project } from '../support/sonde';
import { quickStudy } from '../support/studies';

const rowsOf = (csv) => csv.trim().split(/\r?\n/).slice(1);

test.concurrent('run shows each sample and a summary, writes its files, and stops its server', async () => {
  const place = project();
  place.write('quick.json', quickStudy({ budget: 3 }));
  const { status, stdout, stderr } = await place.sonde('run', 'quick.json', '--out', 'out');
  expect(status).toBe(0);
  expect(stderr).toMatch(/Web UI: http:\/\/127.0.0.1:\d+\/.*1\/3 {2}a=\d b=\d {2}→ .*score=\d\d.*3\/3/s);
  expect(stdout).toMatch(/3 samples.*Best measured/s);
  expect(stdout + stderr).not.toContain('\u001b');
  expect(fs.readdirSync(path.join(place.folder, 'out'))).toEqual([
    'model.json',
    'report.html',
    'result.json',
    'samples.csv',
    'summary.md',
  ]);
  expect(place.server.running()).toBeUndefined();

  const [a, b, score] = rowsOf(place.read('out/samples.csv'))[0].split(',').map(Number);
  const model = await loadModel(path.join(place.folder, 'out/model.json'));
  expect(model.predict({ a, b }).metrics.score.value).toBe(score);
  const [listed] = JSON.parse((await place.sonde('list', '--json')).stdout);
  expect(listed).toMatchObject({ kind: 'study', name: 'quick', state: 'completed', samples: 3 });
  expect(JSON.parse((await place.sonde('status', listed.id, '--json')).stdout)).toMatchObject({
    stage: 'completed',
    spent: { deployments: 3 },
  });
});

test.concurrent('after kill -9 of run and then of the server, the study is picked up with an exact budget', async () => {
  const place = project();
  const gate = gatedStudy({ budget: 3 }, 1);
  place.write('study.json', gate.study);
  const first = place.start(['run', 'study.json']);
  const [orphan] = await gate.waiting();
  await first.kill();
  const { pid } = place.server.running();

  const second = place.start(['run', 'study.json', '--out', 'out']);
  await second.said(/Picking up/);
  expect(place.server.running().pid).toBe(pid);
  process.kill(pid, 'SIGKILL');
  await eventually(async () => (await gate.waiting())[0] !== orphan);
  expect(isAlive(orphan)).toBe(false);
  gate.open();

  expect((await second.done).status).toBe(0);
  const rows = rowsOf(place.read('out/samples.csv')).map((row) => row.split(','));
  expect(rows.map(([a, b, score]) => score === `${a}${b}`)).toEqual([true, true, true]);
  expect(new Set(rows.map(([, , score]) => score)).size).toBe(3);
  expect(place.server.running()).toBeUndefined();
});

test.concurrent('Ctrl-C tears down and keeps the samples, while a second run of the same file goes on', async () => {
  const place = project();
  const gate = gatedStudy({ budget: 2 }, 1);
  place.write('study.json', gate.study);
  const first = place.start(['run', 'study.json', '--out', 'first']);
  const [pid] = await gate.waiting();
  const second = place.start(['run', 'study.json', '--json']);
  await gate.waiting(2);

  expect(await first.kill('SIGINT')).toMatchObject({ status: 1, stderr: expect.stringContaining('cancelled') });
  expect(isAlive(pid)).toBe(false);
  expect(rowsOf(place.read('first/samples.csv'))).toHaveLength(1);
  gate.open();
  expect(JSON.parse((await second.done).stdout)).toMatchObject({
    id: expect.stringMatching(/\.2$/),
    counts: { ok: 2 },
  });
  expect(await (await place.store()).ledger.list()).toEqual([]);
});

test.concurrent('cancel tears down a study whose run was killed', async () => {
  const place = project();
  const gate = gatedStudy({}, 1);
  place.write('study.json', gate.study);
  const run = place.start(['run', 'study.json']);
  const [pid] = await gate.waiting();
  const [, id] = await run.said(/Study (\S+)/);
  await run.kill();
  expect(await place.sonde('cancel', id)).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('1 sample kept'),
  });
  expect(isAlive(pid)).toBe(false);
  expect((await place.sonde('list')).stdout).toContain('cancelled');
});

test.concurrent('a terminated study is still torn down, and what cannot be destroyed is named', async () => {
  const place = project();
  const gate = gatedStudy();
  const { run: script, ...keys } = gate.study;
  const steps = [
    { id: 'lease', run: 'true', teardown: 'echo "still in use" >&2; exit 1' },
    { id: 'bench', measure: true, run: script },
  ];
  place.write('study.json', { ...keys, steps });
  const run = place.start(['run', 'study.json']);
  const [pid] = await gate.waiting();
  const [, id] = await run.said(/Study (\S+)/);
  const sonde = await Sonde.connect({ address: `127.0.0.1:${place.server.running().ports.grpc}` });
  await sonde.client.workflow.getHandle(id).terminate();
  await sonde.close();
  expect(await run.done).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/Could not destroy .*lease.*terminated/s),
  });
  expect(isAlive(pid)).toBe(false);
});

test.concurrent('cleanup leaves alone a study that runs on another service, until it is cancelled', async () => {
  const place = project();
  const store = await place.store();
  await store.runs.add({ id: 'far', kind: 'study', name: 'far', executionId: 'x', startedAtMs: 1, state: 'running' });
  await store.ledger.put({ deploymentId: 'far-1', studyId: 'far', resource: 'host main', undo: {} });
  expect((await place.sonde('cleanup')).stderr).toContain('"far" has not ended');
  expect((await place.sonde('cancel', 'far')).stdout).toContain('now marked as cancelled');
  expect((await store.runs.get('far')).state).toBe('cancelled');
});

test.concurrent('Ctrl-C while the server is starting leaves no server', async () => {
  const place = project({ 'study.json': JSON.stringify(gatedStudy().study) });
  const run = place.start(['run', 'study.json']);
  await eventually(() => place.server.running());
  expect((await run.kill('SIGINT')).status).toBe(1);
  expect(place.server.running()).toBeUndefined();
});

test.concurrent('init writes a study that plan accepts, and never overwrites one', async () => {
  const place = project();
  expect((await place.sonde('init')).status).toBe(0);
  expect(await place.sonde('plan', 'study.yaml')).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/36 configurations.*12 deployments.*run/s),
  });
  const uncommented = place
    .read('study.yaml')
    .replace(/^( *)# ( *(codec|threads|constraints|repeats|warmup|timeout|goal|minimize|given|require):)/gm, '$1$2');
  place.write('study.yaml', uncommented);
  expect(await place.sonde('init')).toMatchObject({ status: 2, stderr: expect.stringContaining('exists') });
  expect(JSON.parse((await place.sonde('plan', 'study.yaml', '--json')).stdout).spaceSize).toBe(33 * 4);
});

test.concurrent.each([
  [['run', 'wrong.yaml'], /wrong.yaml:1: constraints\[0\]: no configuration meets "a > 5".*wrong.yaml:3: budget/s],
  [['plan', 'wrong.yaml'], /no configuration meets "a > 5"/],
  [['run', 'absent.yaml'], /absent.yaml/],
  [['run', 'right.yaml', '--out', 'right.yaml/out'], /--out must be a folder/],
  [['export', 'nothing', '--out', 'out'], /nothing with the id "nothing"/],
  [['worker', '--studies', 'nowhere'], /--studies must be a folder/],
  [['dev', '--port', 'http'], /whole number from 1 to 65535/],
  [['phases', '--out', 'out'], /one source of traces/],
  [['rnu'], /Did you mean run/],
])('%j is bad input, found before any server starts', async (args, message) => {
  const place = project({
    'wrong.yaml': 'constraints: [a > 5]\nspace: {a: [1]}\nbudget: -1\nrun: x',
    'right.yaml': JSON.stringify(quickStudy()),
  });
  expect(await place.sonde(...args)).toEqual({ status: 2, stdout: '', stderr: expect.stringMatching(message) });
  expect(place.has('.sonde/temporal')).toBe(false);
});

test.concurrent("control characters in a user's text cannot drive the terminal", async () => {
  const place = project({ 'study.json': JSON.stringify(quickStudy({ name: 'a\u001b[2Jb' })) });
  expect((await place.sonde('plan', 'study.json')).stdout).toContain('a\\u001b[2Jb');
});

test.concurrent('run and status say which deployment is being retried and why, until it succeeds', async () => {
  const place = project();
  const gate = gatedStudy({ budget: 1 });
  const { run: script, ...keys } = gate.study;
  const flaky = '[ $SONDE_ATTEMPT != 1 ] || { echo "mirror is down" >&2; exit 75; }';
  const steps = [
    { id: 'install', run: `${flaky}; until [ -e "$GATE/installed" ]; do sleep 0.05; done` },
    { id: 'bench', measure: true, run: script },
  ];
  place.write('study.json', { ...keys, steps });
  const run = place.start(['run', 'study.json']);
  const reason = 'main.install is being retried: it exited with status 75: mirror is down';
  await run.said(new RegExp(`1/1 {2}${reason}`));
  const [, id] = await run.said(/Study (\S+)/);
  expect((await place.sonde('status', id)).stdout).toMatch(new RegExp(`Deployment 1 +${reason}`));
  fs.writeFileSync(path.join(keys.env.GATE, 'installed'), '');
  await gate.waiting();
  expect(JSON.parse((await place.sonde('status', id, '--json')).stdout)).toMatchObject({ running: 1, delays: [] });
  gate.open();
  expect((await run.done).status).toBe(0);
});
