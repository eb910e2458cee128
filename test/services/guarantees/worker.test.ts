import fs from 'node:fs';
import path from 'node:path';
import { Sonde } from '../../../client';
import { readSettings } from '../../../workers/home/settings';
import { findTemporal } from '../../../workers/server/binary';
import { anyFreePort } from '../../../workers/server/ports';
import { eventually } from '../../support/eventually';
import { temporaryFolder } from '../../support/folders';
import { gatedStudy } from '../../support/gate';
import { devProject, launch, project, temporalProgram } from '../../support/sonde';
import { quickStudy } from '../../support/studies';

const STUDY = JSON.stringify(quickStudy({ budget: 1 }));

test.concurrent('--studies refuses inline studies, and files reached by .. or a link', async () => {
  const place = await devProject(
    { 'studies/inside.json': STUDY, 'studies-2/outside.json': STUDY },
    { flags: ['--studies', 'studies'] },
  );
  fs.symlinkSync('../studies-2/outside.json', path.join(place.folder, 'studies/link.json'));
  fs.symlinkSync('../studies-2', path.join(place.folder, 'studies/door'));
  const sonde = new Sonde(place.client);
  const run = async (input) => (await sonde.start(input)).result();
  for (const file of [
    '../studies-2/outside.json',
    'link.json',
    'door/outside.json',
    path.join(place.folder, 'studies-2/outside.json'),
  ]) {
    await expect(run({ file })).rejects.toThrow(/only files inside its --studies folder/);
  }
  await expect(run({ study: quickStudy() })).rejects.toThrow(/only the study files in its --studies folder/);
  const phases = await place.startWorkflow('phases', { traces: ['link.json'] });
  await expect(sonde.study(phases.workflowId).result()).rejects.toThrow(/only files inside/);
  expect((await run({ file: 'inside.json' })).counts.ok).toBe(1);
});

test.concurrent('a worker waits for its server, needs no search attributes, stops gracefully, and notices a store that is not shared', async () => {
  const port = await anyFreePort();
  const env = { TEMPORAL_ADDRESS: `127.0.0.1:${port}`, TEMPORAL_NAMESPACE: 'team' };
  const place = project({}, env);
  const worker = place.start(['worker', '--grace', '60s']);
  await worker.said(/does not answer.*Trying again/);
  const flags = ['--headless', '--ip', '127.0.0.1', '--port', String(port), '--namespace', 'team'];
  launch(await temporalProgram(), ['server', 'start-dev', ...flags], {
    env: { TEMPORAL_VERSION_CHECK_DISABLED: '1' },
  });
  await worker.said(/Task queue/);

  place.write('study.json', STUDY);
  const remote = await place.sonde('run', 'study.json', '--no-worker', '--out', 'out');
  expect(remote.status).toBe(0);
  expect(place.has('out/model.json')).toBe(true);
  expect(place.has('.sonde/temporal')).toBe(false);

  const sonde = await Sonde.connect({ address: env.TEMPORAL_ADDRESS, namespace: 'team' });
  const gate = gatedStudy({ budget: 2 });
  const study = await sonde.start({ study: gate.study }, { id: 'split' });
  await gate.waiting();
  worker.child.kill('SIGTERM');
  await worker.said(/STOPPING/);
  gate.open();
  expect((await worker.done).status).toBe(0);
  const [log] = await (await place.store()).logs.list('split');
  expect(log.attempt).toBe(1);

  project({}, env).start(['worker']);
  await expect(study.result()).rejects.toMatchObject({
    reason: 'StoreNotShared',
    message: expect.stringContaining('SONDE_DATABASE_URL'),
  });
  await sonde.close();
});

describe('the Temporal server', () => {
  const settingsWith = (environment) => readSettings({ XDG_CACHE_HOME: temporaryFolder(), PATH: '', ...environment });

  test('is the one that SONDE_TEMPORAL_BIN names, else the one on PATH', async () => {
    const folder = temporaryFolder({ temporal: '#!/bin/sh', other: '#!/bin/sh' });
    expect(await findTemporal(settingsWith({ PATH: folder }), { tell() {} })).toBe(path.join(folder, 'temporal'));
    expect(await findTemporal(settingsWith({ PATH: folder, SONDE_TEMPORAL_BIN: 'other' }), { tell() {} })).toBe(
      path.join(folder, 'other'),
    );
    await expect(findTemporal(settingsWith({ SONDE_TEMPORAL_BIN: folder }), { tell() {} })).rejects.toThrow(
      /not a program/,
    );
  });

  test('that cannot start is reported with its own words', async () => {
    const place = project(
      { broken: '#!/bin/sh\necho "no licence to listen"; exit 1', 'study.json': STUDY },
      { SONDE_TEMPORAL_BIN: './broken' },
    );
    expect(await place.sonde('run', 'study.json')).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/did not start.*no licence to listen/s),
    });
  });

  test('stops with its last user, and refuses to change ports under another', async () => {
    const place = await devProject();
    const other = await place.sonde('dev', '--port', String(await anyFreePort()));
    expect(other).toMatchObject({ status: 2, stderr: expect.stringContaining('is in use on port') });
    const worker = await place.startWorker();
    expect((await place.dev.kill('SIGTERM')).status).toBe(0);
    expect(place.server.running()).toBeDefined();
    await worker.kill('SIGTERM');
    await eventually(() => !place.server.running());
  });
});
