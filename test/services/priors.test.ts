import { Sonde } from '../../client/sonde';
import { failureOf } from '../support/deployments';
import { devProject } from '../support/sonde';
import { quickStudy } from '../support/studies';

test('a study starts from a stored one, keeps it through --more, and answers beyond its range', async () => {
  const place = await devProject({ 'studies/old.json': '' }, { flags: ['--studies', 'studies'] });
  const sonde = new Sonde(place.client);
  const study = quickStudy({ space: { a: [1, 2, 3], b: [1, 2] }, telemetry: false, parallel: 3 });
  place.write('studies/old.json', { ...study, budget: 6 });
  await (await sonde.start({ file: 'old.json' }, { id: 'old' })).result();

  place.write('studies/other.json', { ...study, space: { a: [1, 2], c: [1, 2] }, prior: 'old' });
  const refusal = await place.sonde('plan', 'studies/other.json');
  expect(refusal).toMatchObject({ status: 2, stderr: expect.stringContaining('prior: old has other dimensions') });

  place.write('outside.csv', 'a,b,score\n1,1,11\n2,1,21\n3,1,31\n');
  place.write('studies/up.json', { ...study, prior: '../outside.csv' });
  const outside = await failureOf(await place.startWorkflow('study', { file: 'up.json' }));
  expect(outside.message).toContain('only files inside its --studies folder, and "../outside.csv"');

  place.write('studies/new.json', { ...study, budget: 2, goal: { maximize: 'score' }, prior: 'old' });
  expect((await place.sonde('plan', 'studies/new.json')).stdout).toContain('Prior: old, for score');
  const first = await (await sonde.start({ file: 'new.json' }, { id: 'new' })).result();
  const scores = (await (await place.store()).samples.list('new')).map(({ metrics }) => metrics.score);
  expect(scores.toSorted()).toEqual([31, 32]);
  expect(first).toMatchObject({ reused: 0, metrics: { score: { priors: [{ from: 'old' }] } } });

  expect((await place.sonde('delete', 'old')).status).toBe(0);
  const handle = await sonde.start({ file: 'new.json', more: { from: 'new', deployments: 3 } }, { id: 'more' });
  expect((await handle.result()).metrics.score.priors).toMatchObject([{ from: 'old' }]);

  const [far, options] = [{ a: 6, b: 1 }, { extrapolate: true }];
  await expect(handle.predict(far)).rejects.toThrow('outside what the model knows');
  const prediction = await handle.predict(far, options);
  expect(prediction).toMatchObject({ extrapolated: true, extrapolatedFrom: { a: 3 } });
  expect((await handle.model()).predict(far, options)).toEqual(prediction);
  const { answer } = await handle.recommend({ maximize: 'score', given: { a: 6 } }, options);
  expect(answer).toMatchObject({ configuration: { a: 6 }, extrapolated: true });
});
