import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { queryRange } from '../../../activities/telemetry/prometheus/query-range';
import { parseTraces } from '../../../shared/formats/traces/parse';
import { anyFreePort } from '../../../workers/server/ports';
import { eventually } from '../../support/eventually';
import { temporaryFolder } from '../../support/folders';
import { launch, project } from '../../support/sonde';

/** More than twice what Prometheus gives in one answer. */
const SECONDS = 23_000;
const START = Math.floor(Date.now() / 1000) - 2 * SECONDS;
const MAX_SAMPLES = 12_000;
const seconds = [...Array(SECONDS).keys()];

let folder;
let url;
let server;

async function startPrometheus() {
  const flags = [`--web.listen-address=${new URL(url).host}`, `--query.max-samples=${MAX_SAMPLES}`];
  server = launch('prometheus', ['--config.file=prometheus.yml', '--storage.tsdb.path=data', ...flags], {
    cwd: folder,
  });
  await eventually(() =>
    fetch(`${url}/-/ready`).then(
      ({ ok }) => ok,
      () => false,
    ),
  );
}

beforeAll(async () => {
  const series = (name, valueAt) => seconds.map((second) => `${name} ${valueAt(second)} ${START + second}\n`).join('');
  const cores = [0, 1, 2].map((core) => series(`busy{core="${core}",job="db"}`, (second) => second + core));
  const scrapes = (name, valueAt) =>
    seconds
      .slice(0, 60)
      .map((at) => `${name} ${valueAt(15 * at)} ${START + 15 * at}\n`)
      .join('');
  const scraped = [
    scrapes('requests_total{path="/a \\"b\\""}', (second) => 10 * (second < 600 ? 1e5 + second : second - 585)),
    scrapes('requests_total{path="/idle"}', () => 7),
    scrapes('latency_count', (second) => 2 * second),
    scrapes('thread_count', (second) => 8 + (second % 30) / 15),
  ];
  folder = temporaryFolder({
    'prometheus.yml': '{}',
    'past.txt': `${[...cores, ...scraped].join('')}${series('disk_bytes_total', (second) => 5 * second)}# EOF\n`,
  });
  execFileSync('promtool', ['tsdb', 'create-blocks-from', 'openmetrics', 'past.txt', path.join(folder, 'data')], {
    cwd: folder,
  });
  url = `http://127.0.0.1:${await anyFreePort()}`;
  await startPrometheus();
});

const ask = (queries, count = SECONDS, more = {}) =>
  queryRange({ url, queries, startSeconds: START, endSeconds: START + count - 1, stepSeconds: 1, ...more });
const askOnce = (query, count) =>
  fetch(
    `${url}/api/v1/query_range?${new URLSearchParams({ query, start: `${START}`, end: `${START + count - 1}`, step: '1' })}`,
  );

test('a range past the limit of points comes back whole, with no row lost or doubled', async () => {
  expect(await (await askOnce('busy{core="0"}', SECONDS)).text()).toContain('11,000 points');
  const { t, columns } = await ask({ cpu: 'busy{core="0"}' });
  expect([...t]).toEqual(seconds.map((second) => START + second));
  expect([...columns[0].values]).toEqual(seconds);
});

test('a range past the limit of samples is split too, and each series is a column', async () => {
  expect((await askOnce('busy', 10_000)).status).toBe(422);
  const { columns } = await ask({ cpu: 'busy' }, 10_000);
  expect(columns.map(({ name, values }) => [name, values.length, values[9999]])).toEqual(
    [0, 1, 2].map((core) => [`cpu{core="${core}"}`, 10_000, 9999 + core]),
  );
});

test('a bare counter becomes its rate, and a query that finds nothing is all missing', async () => {
  const { columns } = await ask({ written: 'disk_bytes_total', other: 'absent_metric' }, 3);
  expect(columns).toEqual([
    { name: 'written', resource: 'disk', values: Float64Array.of(Number.NaN, 5, 5) },
    { name: 'other', values: new Float64Array(3).fill(Number.NaN) },
  ]);
});

test.each([
  ['every 100 ms for a minute', 300, 360, 0.1],
  ['for two seconds between scrapes', 302, 304, 0.1],
  ['across a restart', 570, 660, 1],
  ['in steps of a minute', 120, 540, 60],
])('a counter that is scraped every 15 s gives its rate when read %s', async (_, from, to, stepSeconds) => {
  const queries = { requests: 'requests_total', timed: 'topk(1, latency_count offset 1m)', threads: 'thread_count' };
  const { columns } = await queryRange({
    url,
    queries,
    startSeconds: START + from,
    endSeconds: START + to,
    stepSeconds,
  });
  const seen = columns.map(({ name, values }) => [name, [...new Set(values.map((value) => Number(value.toFixed(1))))]]);
  expect(Object.fromEntries(seen)).toEqual({
    'requests{path="/a \\"b\\""}': [10],
    'requests{path="/idle"}': [0],
    timed: [2],
    threads: expect.arrayContaining([8]),
  });
});

test('steps shorter than a second keep their times', async () => {
  expect([...(await ask({ cpu: 'busy{core="0"}' }, 2, { stepSeconds: 0.25 })).t]).toEqual(
    [0, 0.25, 0.5, 0.75, 1].map((second) => START + second),
  );
});

test('a saved answer reads as a trace file', async () => {
  const [trace] = parseTraces(await (await askOnce('busy{core="2"}', 3)).text(), 'answer.json').traces;
  expect(trace.columns).toEqual([{ name: 'busy', resource: 'cpu', values: Float64Array.of(2, 3, 4) }]);
});

test.each([
  ['bad PromQL', () => ask({ cpu: 'sum(busy' }, 3), 'parse error'],
  ['no data', () => ask({ cpu: 'absent_metric' }, 3), 'has no data'],
  ['a wrong path', () => ask({ cpu: 'busy' }, 3, { url: `${url}/nowhere` }), 'answered 404'],
])('%s is bad input', async (_, query, message) => {
  await expect(query()).rejects.toMatchObject({ name: 'InputError', message: expect.stringContaining(message) });
});

test('a query rides out a restart of the server', async () => {
  await server.kill('SIGTERM');
  const [trace] = await Promise.all([ask({ cpu: 'busy{core="1"}' }, 2, { backoffMs: 2000 }), startPrometheus()]);
  expect([...trace.columns[0].values]).toEqual([1, 2]);
});

test('sonde phases learns from a live range, and names a query that Prometheus refuses', async () => {
  const place = project();
  const range = ['--prometheus', url, '--from', String(START), '--to', String(START + 599), '--step', '1s'];
  const learn = (query) => place.sonde('phases', ...range, '--query', `cpu=${query}`, '--out', 'out', '--json');
  const { rowCount, phases } = JSON.parse(
    (await learn('floor(busy{core="0"} / 100) % 2 * 80 + busy{core="0"} % 3')).stdout,
  );
  expect(rowCount).toBe(600);
  expect(phases.map(({ share, visits }) => [share, visits])).toEqual([
    [0.5, 3],
    [0.5, 3],
  ]);
  expect(await learn('busy{')).toMatchObject({ status: 2, stderr: expect.stringContaining('parse error') });
});
