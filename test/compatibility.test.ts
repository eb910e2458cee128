import fs from 'node:fs';
import path from 'node:path';
import { gunzipSync } from 'node:zlib';
import { DefaultLogger, Runtime, Worker } from '@temporalio/worker';
import { project, ROOT } from './support/sonde';

const FIXTURES = path.join(__dirname, 'fixtures');
const versions = fs.readdirSync(FIXTURES).filter((name) => /^\d+\.\d+\.\d+$/.test(name));

beforeAll(() => {
  Runtime.install({ logger: new DefaultLogger('ERROR', () => {}) });
});

describe.each(versions)('what version %s stored', (version) => {
  const unpacked = (name) => gunzipSync(fs.readFileSync(path.join(FIXTURES, version, `${name}.gz`)));
  const expected = JSON.parse(fs.readFileSync(path.join(FIXTURES, version, 'expected.json'), 'utf8'));
  const placeWith = (...names) =>
    project(Object.fromEntries(names.map((name) => [name, unpacked(path.basename(name))])));

  test('the histories of the workflows replay, and one that was tampered with does not', async () => {
    const histories = JSON.parse(unpacked('histories.json').toString());
    expect(histories.map(({ type }) => type)).toEqual(
      expect.arrayContaining(['study', 'deployment', 'phases', 'cleanup']),
    );
    const phases = JSON.stringify(histories.find(({ type }) => type === 'phases'));
    const tampered = { ...JSON.parse(phases.replace('"trainPhases"', '"somethingElse"')), workflowId: 'tampered' };
    const workflowBundle = { codePath: path.join(ROOT, 'dist/workflow-bundle.js') };
    const failures = [];
    for await (const { workflowId, error } of Worker.runReplayHistories({ workflowBundle }, [...histories, tampered])) {
      if (error) failures.push(`${workflowId}: ${error.name}`);
    }
    expect(failures).toEqual(['tampered: DeterminismViolationError']);
  });

  test('the store opens whole', async () => {
    const place = placeWith('.sonde/store.db');
    expect(JSON.parse((await place.sonde('list', '--json')).stdout)).toMatchObject(expected.listed);
    expect((await place.sonde('export', 'whole', '--out', 'out')).status).toBe(0);
    expect(place.read('out/samples.csv')).toBe(unpacked('samples.csv').toString());
    expect(place.has('out/labels.csv')).toBe(true);
    expect((await place.sonde('logs', 'whole')).stdout).toContain('worker[1].install');
  });

  test('the model files give the answers that they gave', async () => {
    const place = placeWith('model.json', 'phase-model.json', 'trace.csv');
    expect((await place.sonde('predict', 'model.json', ...expected.configuration)).stdout).toBe(expected.predicted);
    expect((await place.sonde('label', 'phase-model.json', 'trace.csv')).stdout).toBe(expected.labelled);
  });

  // 0.1.0 had neither priors nor artifacts.
  if (!expected.predictedWithPrior) return;

  test('a model with a prior, and a study with artifacts, give what they gave', async () => {
    const place = placeWith('model-with-prior.json', '.sonde/store.db');
    const { stdout } = await place.sonde('predict', 'model-with-prior.json', ...expected.configuration);
    expect(stdout).toBe(expected.predictedWithPrior);
    expect((await place.sonde('export', 'kept', '--out', 'out')).status).toBe(0);
    expect(place.read('out/artifacts/1/loaded')).toBe('gzip\n');
  });
});
