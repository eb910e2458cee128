import fs from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { deleteRun } from '../../activities/results/delete';
import { exportedFiles } from '../../activities/results/export';
import { KEYS } from '../../activities/store/keys';
import { openStore } from '../../activities/store/open';
import { temporaryFolder } from '../support/folders';

const FIXTURE = path.join(__dirname, '../fixtures/0.1.0/store.db.gz');
const run = (id, kind, state = 'completed') => ({ id, kind, name: id, executionId: id, startedAtMs: 1, state });

let store;

beforeEach(async () => {
  store = await openStore({ home: temporaryFolder({ 'store.db': gunzipSync(fs.readFileSync(FIXTURE)) }) });
});
afterEach(() => store.close());

test('a study of 0.1.0 goes with its phases and journals, and runs with ids like its own stay whole', async () => {
  await store.runs.add(run('whole-7', 'study'));
  for (const owner of ['whole-2', 'whole-7', 'whole-7-1']) await store.documents.put(owner, 'note', 1);
  // These are the phases that a user learned from the study later.
  await store.runs.add(run('again', 'phases'));
  for (const [key, value] of await store.documents.list('whole-phases')) await store.documents.put('again', key, value);
  for (const key of await store.files.paths('whole-phases')) {
    await store.files.put('again', key, await store.files.get('whole-phases', key));
  }
  const ids = async () => (await store.runs.list()).map(({ id }) => id);
  const [idsBefore, filesBefore] = [await ids(), await exportedFiles(store, 'again')];

  await deleteRun(store, 'whole');
  expect(await ids()).toEqual(idsBefore.filter((id) => id !== 'whole' && id !== 'whole-phases'));
  expect((await store.documents.owners('whole')).sort()).toEqual(['whole-7', 'whole-7-1']);
  expect(await store.files.paths('whole-phases')).toEqual([]);
  expect(await exportedFiles(store, 'again')).toEqual(filesBefore);
});

test('what is running, has resources or is part of a study is refused, and stays whole', async () => {
  const before = await exportedFiles(store, 'whole');
  await expect(deleteRun(store, 'whoel')).rejects.toThrow(/nothing with the id "whoel".*"whole"/);
  await expect(deleteRun(store, 'whole-phases')).rejects.toThrow('"sonde delete whole" removes both');
  await store.ledger.put({ deploymentId: 'whole-1', studyId: 'whole', resource: 'host main', undo: {} });
  await expect(deleteRun(store, 'whole')).rejects.toThrow(/1 resource in the ledger, such as host main.*sonde cleanup/);
  await store.runs.add(run('learning', 'phases', 'running'));
  await store.documents.put('learning', KEYS.phaseSource, { study: { id: 'whole' } });
  await expect(deleteRun(store, 'whole')).rejects.toThrow('"sonde cancel learning"');
  await store.runs.setState('whole', 'running');
  await expect(deleteRun(store, 'whole')).rejects.toThrow('"sonde cancel whole"');
  expect(await exportedFiles(store, 'whole')).toEqual(before);
});
