import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { queryRange } from '../../activities/telemetry/prometheus/query-range';

const MATRIX = JSON.stringify({
  status: 'success',
  data: {
    resultType: 'matrix',
    result: [
      {
        metric: {},
        values: [
          [10, '1'],
          [11, '2'],
        ],
      },
    ],
  },
});
const RANGE = {
  queries: { cpu: 'sum(rate(x[1m])) + 1 & 2' },
  startSeconds: 10,
  endSeconds: 11,
  stepSeconds: 1,
  backoffMs: 1,
};
const servers = [];

afterAll(() => {
  for (const server of servers) server.close().closeAllConnections();
});

/** Stands for the proxies in front of a Prometheus, whose faults the real one cannot be made to show. */
async function proxy(...answers) {
  const seen = [];
  const server = http.createServer(async (request, response) => {
    const answer = answers[Math.min(seen.length, answers.length - 1)];
    seen.push({
      url: request.url,
      authorization: request.headers.authorization,
      form: new URLSearchParams(await text(request)),
    });
    if (answer === 'drop') request.socket.destroy();
    else if (answer !== 'hang') response.writeHead(answer[0], answer[2]).end(answer[1]);
  });
  servers.push(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${(server.address() as { port: number }).port}`, seen, server };
}

test('the token and the query are sent as they are, under the prefix of the URL', async () => {
  const { url, seen } = await proxy([200, MATRIX]);
  const trace = await queryRange({ ...RANGE, url: `${url}/prom/`, token: 's3cret\n' });
  expect(trace.columns).toEqual([{ name: 'cpu', resource: 'cpu', values: Float64Array.of(1, 2) }]);
  expect(seen).toMatchObject([{ url: '/prom/api/v1/query_range', authorization: 'Bearer s3cret' }]);
  expect(Object.fromEntries(seen[0].form)).toEqual({ query: RANGE.queries.cpu, start: '10', end: '11', step: '1' });
});

test('dropped connections, 429 and 5xx are retried', async () => {
  const { url, seen } = await proxy('drop', [429, ''], [502, '<html>'], [200, MATRIX]);
  expect([...(await queryRange({ ...RANGE, url })).t]).toEqual([10, 11]);
  expect(seen).toHaveLength(4);
});

test('retries end, in an error that shows no credential', async () => {
  const { url, seen } = await proxy([503, '{"error": "no backend for s3cret"}']);
  const failure = queryRange({ ...RANGE, url: url.replace('//', '//me:hunter2@'), token: 's3cret' });
  await expect(failure).rejects.toMatchObject({
    name: 'Error',
    message: `Prometheus at ${url} failed 5 times: 503, no backend for ***`,
  });
  expect(seen).toHaveLength(5);
});

test.each([
  [[401, ''], 'refused access'],
  [[302, '', { location: '/login' }], 'answered 302'],
  [[200, '<html>Sign in</html>'], 'not valid JSON'],
])('%j is bad input, and is not retried', async (answer, message) => {
  const { url, seen } = await proxy(answer);
  await expect(queryRange({ ...RANGE, url })).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringContaining(message),
  });
  expect(seen).toHaveLength(1);
});

test('a cancel ends a request that hangs', async () => {
  const { url, server } = await proxy('hang');
  const controller = new AbortController();
  server.once('request', () => controller.abort(new Error('cancelled')));
  await expect(queryRange({ ...RANGE, url }, controller.signal)).rejects.toThrow('cancelled');
});

test.each([
  [{ url: 'prometheus:9090' }, 'starts with http'],
  [{ stepSeconds: 0 }, 'at least 1ms'],
  [{ endSeconds: 9 }, 'before its start'],
  [{ endSeconds: 1e9 }, 'Use a longer step'],
])('%j is refused before anything is sent', async (change, message) => {
  const { url, seen } = await proxy([200, MATRIX]);
  await expect(queryRange({ ...RANGE, url, ...change })).rejects.toThrow(message);
  expect(seen).toEqual([]);
});
