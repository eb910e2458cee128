import fs from 'node:fs';
import path from 'node:path';
import { writeOutFolder } from '../../../cli/files/out-folder';
import { Sonde } from '../../../client';
import { failureOf } from '../../support/deployments';
import { eventually } from '../../support/eventually';
import { temporaryFolder } from '../../support/folders';
import { gatedStudy } from '../../support/gate';
import { devProject, project } from '../../support/sonde';
import { quickStudy, REPORT_SCORE } from '../../support/studies';

test.concurrent('studies whose ids look like those of children run side by side, whichever starts first', async () => {
  const place = await devProject();
  const sonde = new Sonde(place.client);
  const gate = gatedStudy({ budget: 2, phases: true });
  // A measurement that waited would hold up the other studies' sampling.
  const { run, ...keys } = gate.study;
  const steps = [
    { id: 'wait', run },
    { id: 'bench', measure: true, run: REPORT_SCORE },
  ];
  const studies = [];
  for (const id of ['exp-2', 'exp-phases', 'exp', 'exp-1']) {
    studies.push(await sonde.start({ study: { ...keys, steps } }, { id }));
    await gate.waiting(studies.length);
  }
  gate.open();
  for (const study of studies) {
    const { counts, warnings } = await study.result();
    expect(counts.ok).toBe(2);
    expect(JSON.stringify(warnings)).not.toMatch(/already/);
  }
  const logged = async (id) =>
    JSON.parse((await place.sonde('logs', id, '--json')).stdout).map(({ studyId }) => studyId);
  expect(await logged('exp-1')).toEqual(['exp-1', 'exp-1', 'exp-1', 'exp-1']);
  expect(await logged('exp-1-2')).toEqual(['exp-1', 'exp-1']);
});

describe('a worker with --studies, on a store that holds a study from elsewhere', () => {
  let place;
  let store;
  let outside;
  const childInput = (studyId) => ({
    studyId,
    storeId: store.id,
    configuration: { a: 3, b: 2 },
    number: 9,
    round: 1,
    purpose: 'explore',
  });

  beforeAll(async () => {
    const study = JSON.stringify(quickStudy({ budget: 1 }));
    place = await devProject(
      { 'studies/inside.json': study, 'outside.json': study },
      { flags: ['--studies', 'studies'] },
    );
    outside = JSON.parse((await place.sonde('run', 'outside.json', '--json')).stdout).id;
    await (await place.startWorkflow('study', { file: 'inside.json' }, 'inside')).result();
    store = await place.store();
  });

  test.concurrent("refuses a deployment that is given a child's input", async () => {
    for (const id of [outside, 'inside']) {
      expect((await failureOf(await place.startWorkflow('deployment', childInput(id)))).type).toBe('BadInput');
      expect(await store.samples.list(id)).toHaveLength(1);
    }
  });

  test.concurrent("refuses a study that is given another's state, also on a cron schedule", async () => {
    const setup = { key: { studyId: 'inside', storeId: store.id }, parallel: 1, metrics: [{ name: 'score' }] };
    const counts = { ok: 1, infeasible: 0, timeout: 0, failed: 0 };
    const continued = {
      setup,
      budget: { deployments: 3 },
      round: 1,
      started: 1,
      cost: 0,
      counts,
      recent: [],
      leaks: [],
    };
    const options = { workflowId: 'cron', taskQueue: 'sonde', cronSchedule: '@every 1s', args: [{ continued }] };
    const handle = await place.client.workflow.start('study', options);
    const secondRun = await eventually(async () => {
      const { runId } = await handle.describe();
      return runId !== handle.firstExecutionRunId && runId;
    });
    const second = place.client.workflow.getHandle('cron', secondRun, { followRuns: false });
    await failureOf(second);
    await handle.terminate();
    expect(JSON.stringify(await second.fetchHistory())).toMatch(/The input must be either/);
    expect(await store.samples.list('inside')).toHaveLength(1);
  });

  test.concurrent('neither learns its phases nor runs its teardown', async () => {
    const refusal = expect.stringContaining('serves only the studies in its --studies folder');
    expect(await failureOf(await place.startWorkflow('phases', { studyId: outside }))).toMatchObject({
      message: refusal,
    });
    const undo = { kind: 'teardown', request: { name: 'gone', spec: { kind: 'local' } }, secretNames: [] };
    await store.ledger.put({ studyId: outside, deploymentId: 'left', resource: 'teardown main.run', undo });
    const { leaks } = await (await place.startWorkflow('cleanup', { deploymentId: 'left' })).result();
    expect(leaks).toMatchObject([{ reason: refusal }]);
  });
});

test.concurrent("--out keeps one study's files, and all of the user's own", async () => {
  const place = project({ 'out/notes.txt': 'mine', 'mine/labels.csv': 'trace,t,phase\na,1,load\n' });
  const listing = (folder) => fs.readdirSync(path.join(place.folder, folder));
  const phases = { method: 'kmeans', phases: 2 };
  place.write('first.json', quickStudy({ budget: 3, parallel: 3, phases, run: `sleep 1; ${REPORT_SCORE}` }));
  const { id } = JSON.parse((await place.sonde('run', 'first.json', '--out', 'out', '--json')).stdout);
  const whole = listing('out');
  expect(whole).toEqual(expect.arrayContaining(['labels.csv', 'phase-model.json', 'phase-times.json']));
  expect((await place.sonde('export', `${id}-phases`, '--out', 'out')).status).toBe(0);
  expect(listing('out')).toEqual(whole);

  place.write('runs.csv', 'a,time\n1,2\n2,3\n3,5\n4,7\n');
  expect((await place.sonde('fit', 'runs.csv', '--out', 'out')).stderr).toContain('Removed earlier results');
  expect(listing('out')).toEqual([
    'model.json',
    'notes.txt',
    'report.html',
    'result.json',
    'samples.csv',
    'summary.md',
  ]);
  expect((await place.sonde('bottleneck', 'out', 'a=1', 'b=1')).status).toBe(2);
  await place.sonde('export', `${id}-phases`, '--out', 'out');
  expect(listing('out')).toEqual(whole.filter((name) => !['model.json', 'samples.csv', 'summary.md'].includes(name)));
  await place.sonde('fit', 'runs.csv', '--out', 'mine');
  expect(listing('mine')).toContain('labels.csv');
});

test('results that cannot all be written leave the folder as it was, and the error says what to do', async () => {
  const folder = temporaryFolder({ 'a.json': 'old' });
  const writing = writeOutFolder(folder, { 'a.json': 'new', ['b'.repeat(300)]: '' }, { remedy: 'Export again.' });
  await expect(writing).rejects.toThrow(new RegExp(`could not be written in ${folder} .*Export again.$`));
  expect(fs.readdirSync(folder)).toEqual(['a.json']);
  expect(fs.readFileSync(path.join(folder, 'a.json'), 'utf8')).toBe('old');
});
