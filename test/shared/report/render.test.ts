import { createHash } from 'node:crypto';
import { parseHTML } from 'linkedom';
import { predict } from '../../../shared/advice/predict';
import { renderReport } from '../../../shared/report/render';
import { measuring, problemOf, samplesOf } from '../../support/problems';
import { HOSTILE, studyOf } from '../../support/reports';

const problem = problemOf({ nodes: [1, 2, 4, 8], mode: ['a', HOSTILE] }, 6, { name: HOSTILE });
const samples = samplesOf(problem, measuring(({ nodes }) => 100 / nodes));
const study = studyOf(problem, samples);

const documentOf = (part) => parseHTML(renderReport({ study: part })).document;
const dataOf = (part) => JSON.parse(documentOf(part).getElementById('data').textContent).study;

test('markup in a name adds no element, and comes back unchanged', () => {
  const document = documentOf(study);
  expect([...document.querySelectorAll('body *')].map(({ localName }) => localName)).toEqual(['pre', 'script', 'script']);
  expect(document.getElementById('summary').textContent).toContain(`${HOSTILE}: 6 samples`);
  expect(dataOf(study).findings.name).toBe(HOSTILE);
});

test('the policy allows the script by its hash, and nothing from a network', () => {
  const document = documentOf(study);
  const script = document.querySelector('script:not([type])').textContent;
  const policy = document.querySelector('meta[http-equiv]').getAttribute('content').split('; ');
  expect(policy).toContain("default-src 'none'");
  expect(policy).toContain(`script-src 'sha256-${createHash('sha256').update(script).digest('base64')}' 'wasm-unsafe-eval'`);
});

test('the page carries the licences of what is bundled in it', () => {
  const html = renderReport({ study });
  for (const name of ['@observablehq/plot', 'd3-scale', 'jsep']) expect(html).toMatch(new RegExp(`\n${name}\n\n[^/]*Copyright`));
});

test('scripts, variables and the webhook of a study stay out of the page', () => {
  const whole = { ...problem, env: { KEY: 'private-1' }, components: ['private-2'], notify: { url: 'private-3' } };
  expect(renderReport({ study: studyOf(whole, samples) })).not.toMatch(/private-\d/);
});

test('the model in the page predicts as the whole one does', () => {
  const failing = studyOf(problem, [...samples, { ...samples[0], status: 'failed', metrics: {}, failure: { message: 'lost', isTransient: true } }]);
  const configurations = [samples[0].configuration, { nodes: 3, mode: 'a' }];
  expect(predict(dataOf(failing).model, configurations)).toEqual(predict(failing.model, configurations));
});

test('samples are numbered in order, and reused ones are not', () => {
  const mixed = [{ ...samples[0], purpose: 'reuse', number: 9 }, samples[1], samples[2]];
  expect(dataOf({ ...study, samples: mixed }).rows.map(({ number }) => number)).toEqual([undefined, 1, 2]);
});
