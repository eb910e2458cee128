import { simulate } from '../../shared/loop/simulate';
import { formatNumber } from '../../shared/text/quantities';
import { goalOf, measuring, problemOf, samplesOf } from '../support/problems';
import { drawn, reportOpener } from '../support/report-page';
import { fullReport, studyOf } from '../support/reports';

const PHONE = { viewport: { width: 375, height: 700 }, hasTouch: true };
const TODAY = { nodes: 2, connections_in_the_pool: 8, engine: 'disk' };
const CONNECTIONS = 'ERROR: too many connections';
const FAILURES = {
  failed: { exitStatus: 1, message: `db.run exited with status 1:\nin /home/ann/work/db\n${CONNECTIONS}\nbye` },
  infeasible: { exitStatus: 78, message: 'db.run exited with status 78:\nFATAL: the table does not fit' },
  timeout: { message: 'db.run passed its timeout of 2 s.' },
};

const open = reportOpener();
let input;
let samples;
let laptop;

/** With these the goal holds for up to 4 nodes and 16 connections. */
function measure({ nodes, connections_in_the_pool: pool, engine }) {
  const status =
    nodes >= 7 ? 'failed' : pool === 4 && engine === 'mem' ? 'infeasible' : nodes * pool === 4 ? 'timeout' : 'ok';
  if (status !== 'ok') return { status, metrics: {}, repeats: {}, failure: FAILURES[status] };
  const metrics = { rate: 100 * nodes * Math.sqrt(pool) * (engine === 'mem' ? 1.5 : 1), p99: 10 + pool + nodes / 8 };
  return { status, metrics, repeats: {} };
}

/** Every configuration once, and then today's and the best in turns. The first deployment has a retry. */
function serviceReport() {
  const problem = problemOf(
    { nodes: { to: 8 }, connections_in_the_pool: [4, 8, 16, 32], engine: ['disk', 'mem'] },
    64,
    {
      metrics: [
        { name: 'rate', better: 'higher' },
        { name: 'p99', better: 'lower' },
      ],
      cost: 'nodes',
      baseline: TODAY,
      goal: goalOf('rate', ['p99 <= 2 * baseline.p99', 'cost <= 4'], { direction: 'maximize', verify: 6 }),
    },
  );
  const best = { nodes: 4, connections_in_the_pool: 16, engine: 'mem' };
  const pair = Object.entries({ control: TODAY, verify: best }).map(([purpose, configuration]) => ({
    configuration,
    purpose,
    round: 2,
    ...measure(configuration),
  }));
  const attempt = { step: 'db.install', startedAtMs: 0, endedAtMs: 1000, restored: false };
  const lost = { ...attempt, outcome: 'failed', reason: 'db.install exited with status 75: mirror is down' };
  const stored = [...samplesOf(problem, measure), ...pair, ...pair, ...pair].map((sample, index) => ({
    ...sample,
    number: index + 1,
    timeline: [...(index === 0 ? [lost] : []), { ...attempt, outcome: 'ok' }],
  }));
  const origin = {
    startedAtMs: Date.UTC(2026, 4, 6),
    endedAtMs: Date.UTC(2026, 4, 6, 3),
    hostName: 'lab',
    version: '9.9.9',
  };
  return { study: studyOf(problem, stored), origin };
}

const texts = (selector, within = laptop) => within.locator(selector).allTextContents();
const chart = (name, page = laptop) => page.getByRole('img', { name });
const described = (name, description, page) => chart(name, page).locator(`[aria-description="${description}"] > *`);
const form = (page = laptop) =>
  page
    .locator('#what-if')
    .locator('input[type=text], select')
    .evaluateAll((fields) => fields.map(({ value }) => value));
const valuesOf = ({ configuration }) => Object.values(configuration).map(String);
const numbersInTable = async (page) => (await texts('#samples tbody td:nth-child(2)', page)).map(Number);
const numbersOf = (isKept) => samples.filter(isKept).map(({ number }) => number);

/** Drags along an axis of the parallel coordinates, between two fractions of its length. */
async function drag(page, axis, from, to) {
  const track = page.locator('.brush', { has: page.getByLabel(`${axis} from`) }).locator('.track');
  await track.scrollIntoViewIfNeeded();
  const { x, y, width, height } = await track.boundingBox();
  const at = (part) => (height > width ? [x + width / 2, y + height * (1 - part)] : [x + width * part, y + height / 2]);
  await page.mouse.move(...at(from));
  await page.mouse.down();
  await page.mouse.move(...at(to));
  await page.mouse.up();
}

beforeAll(async () => {
  input = serviceReport();
  samples = input.study.samples;
  laptop = await open(input);
});

describe('on a laptop', () => {
  test("the answer stands beside today's configuration, with the date, duration, machine and version", async () => {
    expect((await texts('#answer .lead'))[0]).toMatch(/^4\.2\d*× today's rate/);
    expect(await texts('#answer .settings span:not(.kept)')).toEqual([
      'nodes=4',
      'connections_in_the_pool=16',
      'engine=mem',
    ]);
    expect(await texts('#answer .today .settings b')).toEqual(valuesOf({ configuration: TODAY }));
    expect(await texts('#answer dd.note')).toEqual(
      expect.arrayContaining(['measured 566', 'must be at most 4', expect.stringMatching(/^\+324% on today/)]),
    );
    expect(await texts('header .note')).toEqual([
      'Started 2026-05-06 00:00 UTC · deployed for 3 h · worker lab · Sonde 9.9.9',
    ]);
  });

  test('failures are grouped, quoted and told apart, and name no folder', async () => {
    expect(await texts('#failures code')).toEqual([
      `nodes >= 7: ${CONNECTIONS}`,
      'connections_in_the_pool <= 4 and engine == "mem": FATAL: the table does not fit',
      'db.run passed its timeout of 2 s',
    ]);
    expect((await texts('#answer .notice'))[0]).toContain(CONNECTIONS);
    const shapes = await Promise.all(
      Object.keys(FAILURES).map((status) => described('Predicted rate by', status).first().getAttribute('d')),
    );
    expect(new Set(shapes).size).toBe(3);
    const line = laptop.locator('#samples summary', { hasText: CONNECTIONS }).first();
    expect(await line.evaluate(({ clientWidth, scrollWidth }) => clientWidth > 600 && scrollWidth <= clientWidth)).toBe(
      true,
    );
    expect(await laptop.content()).not.toContain('/home/ann');
    expect(await texts('#deployments li')).toEqual([
      '1 retry after db.install exited with status 75: mirror is down',
      'Attempt 1: db.install exited with status 75: mirror is down',
    ]);
  });

  test('the map outlines what qualifies, and the effects shade what does not', async () => {
    // With engine=mem that is 4 numbers of nodes by 2 of connections, which have 12 outer edges.
    expect(await described('Predicted rate by', 'meets the goal').count()).toBe(12);
    expect(await described('The effect of nodes', 'misses the goal').count()).toBe(4);
    expect(await described('The effect of engine', 'misses the goal').count()).toBe(0);
    await laptop.getByLabel('Outline').selectOption('the regions');
    expect(await described('Predicted rate by', 'meets the goal').count()).toBe(0);
    await laptop.getByLabel('Outline').selectOption('the goal');
  });

  test('the form says whether a configuration meets the goal', async () => {
    const verdictAt = async (nodes) => {
      await laptop.locator('#field-nodes').fill(String(nodes));
      await laptop.keyboard.press('Enter');
      return (await texts('#what-if .notice')).join();
    };
    expect(await verdictAt(3)).toMatch(/^Meets the goal.*Its rate is estimated at 1,\d+, and the answer's 2,\d+\.$/);
    expect(await verdictAt(5)).toBe('Misses the goal. It was measured to miss cost <= 4.');
    expect(await verdictAt(7)).toBe('Misses the goal. A deployment of it did not end ok.');
    expect(await verdictAt(4.5)).toBe('Probably misses the goal. It is expected to miss cost <= 4.');
    await laptop.getByRole('button', { name: "Today's configuration" }).click();
    expect(await form()).toEqual(valuesOf({ configuration: TODAY }));
  });

  test('the best so far counts only what met the goal, and each sample has a dot among the trade-offs', async () => {
    const first = samples.find(({ metrics, configuration }) => metrics.rate === 2400 && configuration.nodes === 4);
    expect((await texts('#progress p.note'))[0]).toContain(
      `The best was 2,400, and its configuration first ran in deployment ${first.number} of 70.`,
    );
    const scatter = chart("Each sample's rate against its p99");
    expect(await scatter.locator('circle[r="4"]').count()).toBe(numbersOf(({ status }) => status === 'ok').length);
    expect(await texts('[aria-label=text] text', scatter)).toEqual([
      expect.stringMatching(/^at most 36\.\d$/),
      'answer',
      'today',
    ]);
  });

  test('brushing filters the samples, and a click on one puts it into the form', async () => {
    await drag(laptop, 'nodes', 2 / 7, 3 / 7);
    await drag(laptop, 'p99', 0.3, 0.7);
    const kept = samples.filter(
      ({ configuration: { nodes, connections_in_the_pool: pool } }) => [3, 4].includes(nodes) && pool === 16,
    );
    expect(await numbersInTable(laptop)).toEqual(kept.map(({ number }) => number));
    expect(await laptop.locator('.samples path').count()).toBe(kept.length);
    await laptop.locator('#samples tbody td:nth-child(4)').first().click();
    expect([await form(), await texts('#what-if h3 .note')]).toEqual([valuesOf(kept[0]), [`Sample ${kept[0].number}`]]);
    await laptop.getByRole('button', { name: 'Clear the ranges' }).click();
    expect(await numbersInTable(laptop)).toHaveLength(25);

    const dot = chart('so far').locator('circle').first();
    await dot.hover({ force: true });
    const number = Number(/^Sample (\d+)/.exec((await texts('#tip'))[0])[1]);
    await dot.click({ force: true });
    expect(await form()).toEqual(valuesOf(samples[number - 1]));
  });

  test('the metric menu changes the front and draws its limit, and a reload keeps the metric and the theme', async () => {
    const metric = laptop.getByLabel('Metric', { exact: true });
    expect(await described('The best rate for each hourly cost', 'limit').count()).toBe(1);
    await metric.selectOption('p99');
    expect(await described('The best p99 for each hourly cost', 'limit').count()).toBe(2);
    expect(await described('The effect of nodes on p99', 'limit').count()).toBe(1);
    await laptop.getByRole('button', { name: 'Light / dark' }).click();
    await laptop.reload();
    await drawn(laptop);
    expect([
      await metric.inputValue(),
      await laptop.evaluate(() => document.documentElement.style.colorScheme),
    ]).toEqual(['p99', 'dark']);
    await metric.selectOption('rate');
  });
});

describe('by keyboard', () => {
  const press = async (...keys) => {
    for (const key of keys) await laptop.keyboard.press(key);
  };
  const focused = () => laptop.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);

  test('Tab reaches a chart, arrows reach its tooltips, and Enter fills the form without losing the place', async () => {
    await laptop.getByLabel('Outline').focus();
    await press('Tab', 'Home', 'ArrowRight', 'ArrowUp');
    expect((await texts('#tip'))[0]).toMatch(/^nodes=2\nconnections_in_the_pool=8\nrate \d+\nmeets the goal/);
    await press('Enter', 'ArrowRight');
    expect(await form()).toEqual(['2', '8', 'mem']);
    expect([await focused(), (await texts('#tip'))[0]]).toEqual([
      expect.stringContaining('Predicted rate by'),
      expect.stringMatching(/^nodes=3\n/),
    ]);
    await press('Escape');
    expect(await texts('#tip')).toEqual(['']);
    await chart('so far').focus();
    await press('Home', 'ArrowRight', 'Enter');
    expect(await form()).toEqual(valuesOf(samples[1]));
  });

  test('the last page keeps the focus, the ends of a range are sliders, and a row has a button', async () => {
    await laptop.locator('#samples').getByRole('button', { name: 'Next' }).focus();
    await press('Enter', 'Enter', 'Enter');
    expect([await focused(), (await numbersInTable(laptop)).at(-1)]).toEqual(['Next', 70]);
    await laptop.getByLabel('nodes from').focus();
    await press('End', 'Tab', 'Home');
    const kept = numbersOf(({ configuration }) => configuration.nodes === 8);
    expect([await numbersInTable(laptop), await laptop.getByLabel('nodes to').inputValue()]).toEqual([kept, '7']);
    await laptop.getByRole('button', { name: `Try sample ${kept[0]} in` }).press('Enter');
    expect(await form()).toEqual(valuesOf(samples[kept[0] - 1]));
    expect(await laptop.evaluate(() => document.activeElement.id)).toBe('what-if');
  });
});

test('paper has every sample, metric and failure, whatever is filtered or folded, and the screen is as it was after', async () => {
  await laptop.getByLabel('nodes from').press('End');
  const before = await laptop.locator('main').innerText();
  await laptop.evaluate(() =>
    addEventListener('beforeprint', () => {
      const rows = [...document.querySelectorAll('#samples tbody tr:not(.below)')].filter((row) =>
        row.checkVisibility(),
      );
      window.paper = {
        // biome-ignore lint/performance/useDomNodeTextContent: Only what is rendered counts.
        text: document.body.innerText,
        rows: rows.map((row) => [...row.cells].slice(2, 4).map(({ textContent }) => textContent)),
        charts: [...document.querySelectorAll('sonde-chart')].map(({ ariaLabel }) => ariaLabel),
        right:
          Math.max(...[...document.querySelectorAll('table, svg')].map((each) => each.getBoundingClientRect().right)) -
          document.body.getBoundingClientRect().left,
        height: document.body.scrollHeight,
      };
    }),
  );
  const pdf = await laptop.pdf({ format: 'A4' });
  const { text, rows, charts, right, height } = await laptop.evaluate(() => window.paper);
  expect(rows).toEqual(
    samples.map(({ metrics: { rate, p99 } }) => [rate, p99].map((value) => (value ? formatNumber(value) : '–'))),
  );
  expect(text.split(`${CONNECTIONS}\nbye`).length - 1).toBeGreaterThanOrEqual(
    numbersOf(({ status }) => status === 'failed').length,
  );
  for (const metric of ['rate', 'p99']) {
    expect(charts).toEqual(
      expect.arrayContaining([`The best ${metric} for each hourly cost`, `The effect of nodes on ${metric}`]),
    );
  }
  expect(text.match(/The configurations on the front\s+cost/g)).toHaveLength(2);
  expect(right).toBeLessThanOrEqual(700);
  // An A4 page has 1,032 pixels between its margins, and none of the pages may be left out.
  expect(pdf.toString('latin1').match(/\/Type \/Page\b/g).length).toBeGreaterThanOrEqual(height / 1032);
  expect(await laptop.locator('main').innerText()).toBe(before);
});

describe('on a phone', () => {
  test('nothing sticks out, no label breaks, a second tap fills the form, and brushing works', async () => {
    const phone = await open(input, PHONE);
    expect(await phone.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(375);
    const lines = await phone
      .locator('#what-if label, .settings span, figcaption code, .brush b')
      .evaluateAll((labels) =>
        labels.map(
          (label) => label.getBoundingClientRect().height / Number.parseFloat(getComputedStyle(label).fontSize),
        ),
      );
    expect(Math.max(...lines)).toBeLessThan(2.5);
    const dot = chart('so far', phone).locator('circle').first();
    await dot.tap({ force: true });
    const number = Number(/^Sample (\d+)/.exec((await texts('#tip', phone))[0])[1]);
    expect(await form(phone)).toEqual(['4', '16', 'mem']);
    await dot.tap({ force: true });
    await phone.getByText(`Sample ${number}`, { exact: true }).waitFor();
    await drag(phone, 'nodes', 4 / 7, 5 / 7);
    expect(await numbersInTable(phone)).toEqual(numbersOf(({ configuration }) => [5, 6].includes(configuration.nodes)));
  });

  test('traces keep their names, and a file that was simply read is no warning', async () => {
    const { phases } = fullReport();
    const names = ['terasort', 'pagerank', 'dfsioe-write'].map((job) => `hadoop_${job}_large`);
    const warnings = [{ kind: 'columns-used', message: '/home/ann/a.csv: Read as CSV, using cpu.' }];
    const traces = names.map((name, index) => ({ ...phases.traces[index], name }));
    const phone = await open({ phases: { ...phases, traces, result: { ...phases.result, warnings } } }, PHONE);
    expect(await texts('text', chart('each trace', phone))).toEqual(expect.arrayContaining(names));
    expect([await texts('.notice', phone), await texts('#phases details p', phone)]).toEqual([
      [],
      ['…/a.csv: Read as CSV, using cpu.'],
    ]);
  });
});

test('a comparison shows the change in each pair, and where its time went', async () => {
  const problem = problemOf({ build: ['old', 'new'] }, 20, { compare: { dimension: 'build', tolerance: 0.03 } });
  const { samples: paired } = simulate(
    problem,
    measuring(({ build }) => (build === 'old' ? 10 : 13)),
  );
  const { phases } = fullReport();
  const byPhase = phases.result.phases.map(({ name }, at) => ({
    phase: name,
    seconds: 3 * at,
    low: 3 * at - 1,
    high: 3 * at + 1,
  }));
  const change = { seconds: 3, phases: byPhase, text: 'Of <3 s> more, all is in one phase.' };
  const limited = phases.result.phases.map((phase) => ({
    ...phase,
    limit: { kind: 'disk', text: 'It waits for the disk.' },
  }));
  const page = await open({
    study: studyOf(problem, paired),
    phases: { ...phases, result: { ...phases.result, phases: limited, change } },
  });
  const pairs = chart('in each pair', page);
  expect(await pairs.locator('circle').count()).toBe(paired.length / 2);
  await pairs.press('End');
  expect(await texts('#tip', page)).toEqual(['10 → 13 (+30%)']);
  expect(await texts('#answer li', page)).toEqual([
    change.text,
    ...limited.map(() => expect.stringMatching(/% of the time: It waits for the disk\.$/)),
  ]);
  expect(await texts('[aria-label=text] text', chart('The change by phase', page))).toEqual(['0 s', '+3 s']);
  expect(await texts('#phases figure p:not(.note)', page)).toEqual(limited.map(({ limit }) => limit.text));
});

test('a run that was cut off is a bound, and neither a value nor a failure', async () => {
  const problem = problemOf({ nodes: [1, 2, 3], size: [1, 2] }, 6, {
    metrics: [{ name: 'wall_s', better: 'lower' }],
    goal: goalOf('wall_s'),
  });
  const timed = ({ nodes, size }) =>
    nodes === 1
      ? { status: 'cutoff', metrics: {}, repeats: {}, timeoutSeconds: 9 }
      : { status: 'ok', metrics: { wall_s: size + 6 / nodes }, repeats: {} };
  const page = await open({ study: studyOf(problem, samplesOf(problem, timed)) });
  expect((await texts('#samples tbody td:nth-child(4)', page)).sort()).toEqual(['3', '4', '4', '5', '≥ 9', '≥ 9']);
  expect(await chart('so far', page).locator('circle').count()).toBe(4);
  expect([
    await described('Predicted wall_s', 'cutoff', page).count(),
    await page.locator('#failures').count(),
  ]).toEqual([2, 0]);
});
