import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { predict } from '../../shared/advice/predict';
import { formatNumber, formatPercent } from '../../shared/text/quantities';
import { measuring, problemOf, samplesOf } from '../support/problems';
import { reportOpener } from '../support/report-page';
import { databaseProblem, fullReport, HOSTILE, LONG, studyOf } from '../support/reports';
import { project } from '../support/sonde';

const TEXT = HOSTILE + LONG;

const open = reportOpener();
let full;
let page;

const texts = (selector, within = page) => within.locator(selector).allTextContents();
const chart = (name) => page.getByRole('img', { name });
const input = (name) => page.locator('#what-if').getByLabel(name, { exact: true });

async function type(name, value) {
  await input(name).fill(String(value));
  await input(name).press('Enter');
}

beforeAll(async () => {
  full = fullReport(TEXT);
  page = await open(full);
});

describe('the report of a study with phases', () => {
  test('the answer comes first, with its leaks and warnings', async () => {
    const { answer } = full.study.result.recommendation;
    expect((await texts('h2'))[0]).toBe('Answer');
    expect(await texts('#answer .settings span')).toEqual(
      Object.entries(answer.configuration).map((pair) => pair.join('=')),
    );
    expect((await texts('#answer .value')).slice(0, 3)).toEqual(
      [answer.metrics.time.value, answer.metrics.rate.value, answer.cost].map(formatNumber),
    );
    expect(await texts('#answer .notice')).toEqual([
      expect.stringContaining(`server 7 of ${TEXT}/3`),
      `Warning Repeats of ${TEXT} differ.`,
    ]);
  });

  test('each chart draws its data', async () => {
    const { model, result } = full.study;
    const dots = (name) => chart(name).locator('[aria-label=dot]').first().locator('circle').count();
    expect(await dots('held-out')).toBe(model.fits.time.heldOut.points.length);
    expect(await dots('after each round')).toBe(3);
    expect(await dots('hourly cost')).toBeGreaterThanOrEqual(result.pareto.points.length);
    expect(await texts('[aria-label=text] text', chart('Importance'))).toEqual(
      result.metrics.time.importance.filter(({ share }) => share > 0).map(({ share }) => formatPercent(share)),
    );
    expect(await chart('The effect of').count()).toBe(5);
    expect(await texts('[aria-label="x-axis tick label"] text', chart('The effect of nodes'))).toEqual([
      '1',
      '2',
      '4',
      '8',
      '16',
    ]);
    expect(await chart('Mean readings').count()).toBe(2);
    expect(await chart('each trace').locator('[aria-label=rule] line').count()).toBe(2 * full.phases.traces.length);
    expect(await page.locator('main').innerHTML()).not.toMatch(/NaN|undefined/);
  });

  test("users' text is only ever text", async () => {
    expect(await page.title()).toBe(`${TEXT} · Sonde`);
    expect(await texts('h1')).toEqual([TEXT]);
    expect(await page.evaluate(() => [window.hacked, document.images.length, document.scripts.length])).toEqual([
      undefined,
      0,
      2,
    ]);
  });

  test('the what-if form predicts what `predict` does, measured or not', async () => {
    const measured = full.study.samples.find(({ status, configuration }) => status === 'ok' && configuration.levels);
    for (const configuration of [measured.configuration, { nodes: 3, buffer_kb: 77, engine: 'btree', sync: true }]) {
      for (const [name, value] of Object.entries(configuration)) {
        await (typeof value === 'number' ? type(name, value) : input(name).selectOption(String(value)));
      }
      const [{ metrics, feasibility }] = predict(full.study.model, [configuration]);
      const { time, rate } = metrics;
      expect((await texts('#what-if .value')).slice(0, 4)).toEqual([
        ...[time.value, rate.value, configuration.nodes / 4].map(formatNumber),
        formatPercent(feasibility),
      ]);
      expect((await texts('#what-if dd.note'))[0]).toBe(`90%: ${formatNumber(time.low)} to ${formatNumber(time.high)}`);
      expect(await input('levels').isDisabled()).toBe(configuration.engine !== 'lsm');
    }
  });

  test('the what-if form names the bottleneck phase', async () => {
    await type('nodes', 2);
    for (const [sync, phase] of [
      ['true', 'disk-heavy'],
      ['false', 'cpu-heavy'],
    ]) {
      await input('sync').selectOption(sync);
      expect((await texts('#what-if .value')).at(-1)).toBe(phase);
    }
  });

  test('the what-if form says what is wrong with a value, and works from the keyboard', async () => {
    await type('buffer_kb', 5e8);
    await type('nodes', 99);
    expect((await texts('#what-if fieldset p'))[0]).toContain('nodes=99 is outside what the model knows: 1 to 16.');
    await input('nodes slider').press('End');
    expect(await input('nodes').inputValue()).toBe('16');
    expect(await texts('#what-if .notice')).toEqual([expect.stringContaining('breaks the constraint nodes < 16')]);
    await page.getByRole('button', { name: 'Back to the answer' }).press('Enter');
    expect(await input('nodes').inputValue()).toBe(String(full.study.result.recommendation.answer.configuration.nodes));
  });

  test('the heat map takes any two dimensions and any metric', async () => {
    const map = page.locator('#map');
    await page.getByLabel('Metric', { exact: true }).selectOption('rate');
    expect(await chart('Predicted rate by nodes and sync').count()).toBe(1);
    await map.getByLabel('Across').selectOption('buffer_kb');
    await map.getByLabel('Up', { exact: true }).selectOption('levels');
    expect(await chart('Predicted rate by buffer_kb and levels').count()).toBe(1);
    await map.getByLabel('Up', { exact: true }).selectOption('buffer_kb');
    expect(await chart('Predicted rate by nodes and buffer_kb').count()).toBe(1);
    await chart('Predicted rate by').hover();
    expect((await texts('#tip'))[0]).toMatch(/nodes=\d+.*buffer_kb=\d+.*rate [\d,]+/s);
  });

  test('the timeline opens on the deployment with the most retries, and marks its restores', async () => {
    const marks = async () => [
      await chart('each attempt').locator('[aria-label=rule] line').count(),
      await chart('each attempt').locator('[aria-description=restores] path').count(),
    ];
    expect((await texts('#deployments .note'))[0]).toMatch(/^9 retries and 9 restores in 8 of 36 deployments/);
    expect(await marks()).toEqual([4, 2]);
    await page.locator('#deployments select').selectOption({ index: 1 });
    expect(await marks()).toEqual([2, 0]);
  });

  test('the samples sort by value across pages, with those that have none last', async () => {
    const table = page.locator('#samples');
    const times = full.study.samples.flatMap(({ metrics }) => metrics.time ?? []).sort((left, right) => left - right);
    const blanks = full.study.samples.filter(({ status }) => status !== 'ok').map(() => '–');
    for (const expected of [times, times.toReversed()]) {
      await table.getByRole('button', { name: 'time' }).press('Enter');
      const first = await texts('td:nth-child(4)', table);
      await table.getByRole('button', { name: 'Next' }).press('Enter');
      expect([...first, ...(await texts('td:nth-child(4)', table))]).toEqual([
        ...expected.map(formatNumber),
        ...blanks,
      ]);
    }
    expect(await texts('th[aria-sort=descending]', table)).toEqual(['time']);
  });

  test('the theme follows the system until the reader switches it', async () => {
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const light = await background();
    await page.emulateMedia({ colorScheme: 'dark' });
    expect([light, await background()]).toEqual(['rgb(245, 246, 248)', 'rgb(15, 19, 24)']);
    await page.getByRole('button', { name: 'Light / dark' }).click();
    expect(await background()).toBe(light);
  });

  test('on a narrow screen the charts are drawn again, and nothing sticks out', async () => {
    await page.setViewportSize({ width: 360, height: 700 });
    await page.waitForFunction(() =>
      [...document.querySelectorAll('svg')].every((svg) => svg.getAttribute('width') < 360),
    );
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360);
  });
});

describe('other reports', () => {
  test('one sample gives an answer whose error is unknown', async () => {
    const problem = problemOf({ nodes: [1, 2], mode: ['a', 'b'] }, 1);
    const opened = await open({
      study: studyOf(
        problem,
        samplesOf(
          problem,
          measuring(() => 5),
        ),
      ),
    });
    expect(await texts('#answer .value', opened)).toEqual(['5']);
    expect(await texts('#accuracy .note', opened)).toEqual([expect.stringContaining('the error is unknown')]);
  });

  test('with no ok sample there is no answer, and the failures are shown', async () => {
    const problem = { ...databaseProblem(), budget: { deployments: 2 } };
    const samples = samplesOf(
      problem,
      measuring(() => 'failed', { failure: { message: 'no such file' } }),
    );
    const opened = await open({ study: studyOf(problem, samples) });
    expect(await texts('h2', opened)).toEqual(['Answer', 'Samples']);
    expect(await texts('#samples .below', opened)).toEqual(['no such file', 'no such file']);
  });

  test('phases found in files need no study', async () => {
    const opened = await open({ phases: { ...full.phases, times: undefined } });
    expect(await texts('h1, h2', opened)).toEqual(['Phases of 20 traces', 'Phases', 'Traces']);
  });

  test('what 0.1.0 stored is drawn whole, with what it did not record left unsaid', async () => {
    const store = gunzipSync(readFileSync(join(__dirname, '../fixtures/0.1.0/store.db.gz')));
    const place = project({ '.sonde/store.db': store });
    await place.sonde('export', 'whole', '--out', 'out');
    const opened = await open(place.read('out/report.html'));
    expect(await texts('h2', opened)).toEqual(expect.arrayContaining(['Answer', 'What if', 'Phases', 'Samples']));
    expect((await texts('header .note', opened))[0]).toMatch(/^whole · Started 20.* UTC · deployed for .* · drawn by/);
    expect((await opened.locator('main').innerHTML()) + place.read('out/summary.md')).not.toMatch(/NaN|undefined/);
  });

  test('without scripts the summary is there as text', async () => {
    const opened = await open(full, { javaScriptEnabled: false });
    expect(await opened.locator('body').innerText()).toContain('Recommended: nodes=');
  });
});
