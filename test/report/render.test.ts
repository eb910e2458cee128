import { createHash } from 'node:crypto';
import { predict } from '../../shared/advice/predict';
import { pageScript } from '../../shared/report/generated/page-script';
import { renderReport } from '../../shared/report/render';
import { measuring, problemOf, samplesOf } from '../support/problems';
import { HOSTILE, studyOf } from '../support/reports';

const problem = problemOf({ nodes: [1, 2, 4, 8], mode: ['a', HOSTILE] }, 6, { name: HOSTILE });
const samples = samplesOf(
  problem,
  measuring(({ nodes }) => 100 / nodes),
);
const study = studyOf(problem, samples);

const tagsOf = (part) =>
  renderReport({ study: part })
    .replace(pageScript, '')
    .match(/<[/!]?[\w-]+/g);
const dataOf = (part) =>
  JSON.parse(/"application\/json">(.*?)<\/script>/s.exec(renderReport({ study: part }))[1]).study;

test('markup in a name adds no tag, and comes back unchanged', () => {
  const plain = problemOf({ nodes: [1, 2] }, 2);
  expect(tagsOf(study)).toEqual(
    tagsOf(
      studyOf(
        plain,
        samplesOf(
          plain,
          measuring(() => 1),
        ),
      ),
    ),
  );
  expect(dataOf(study).findings.name).toBe(HOSTILE);
});

test('the policy allows the script by its hash, and nothing from a network', () => {
  const hash = createHash('sha256').update(pageScript).digest('base64');
  expect(renderReport({ study })).toContain(
    `content="default-src 'none'; script-src 'sha256-${hash}' 'wasm-unsafe-eval';`,
  );
});

test('the page carries the licences of what is bundled in it', () => {
  const html = renderReport({ study });
  for (const name of ['@observablehq/plot', 'd3-scale', 'jsep'])
    expect(html).toMatch(new RegExp(`\n${name}\n\n[^/]*Copyright`));
});

test('scripts, variables and the webhook of a study stay out of the page', () => {
  const whole = { ...problem, env: { KEY: 'private-1' }, components: ['private-2'], notify: { url: 'private-3' } };
  expect(renderReport({ study: studyOf(whole, samples) })).not.toMatch(/private-\d/);
});

test('the model in the page predicts as the whole one does', () => {
  const failing = studyOf(problem, [
    ...samples,
    { ...samples[0], status: 'failed', metrics: {}, failure: { message: 'lost', isTransient: true } },
  ]);
  const configurations = [samples[0].configuration, { nodes: 3, mode: 'a' }];
  expect(predict(dataOf(failing).model, configurations)).toEqual(predict(failing.model, configurations));
});

test('samples are numbered in order, and reused ones are not', () => {
  const mixed = [{ ...samples[0], purpose: 'reuse', number: 9 }, samples[1], samples[2]];
  expect(dataOf({ ...study, samples: mixed }).rows.map(({ number }) => number)).toEqual([undefined, 1, 2]);
});
