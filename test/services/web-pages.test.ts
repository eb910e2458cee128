import { once } from 'node:events';
import http from 'node:http';
import { launchChromium } from '../../bench/speed/chromium';
import { anyFreePort } from '../../workers/server/ports';
import { afterFile } from '../support/cleanup';
import { devProject } from '../support/sonde';

const START = JSON.stringify({ workflowType: { name: 'study' }, taskQueue: { name: 'nobody' } });
const WORKFLOWS = '/api/v1/namespaces/default/workflows';

let place;
let page;
let ports;
let foreignSite;

beforeAll(async () => {
  place = await devProject({}, { flags: ['--http-port', String(await anyFreePort())] });
  ports = place.server.running().ports;
  const site = http.createServer((_, response) =>
    response.setHeader('content-type', 'text/html').end(`<a href="http://127.0.0.1:${ports.ui}/">Web UI</a>`),
  );
  await once(site.listen(0, '127.0.0.1'), 'listening');
  afterFile(() => site.close());
  foreignSite = `http://foreign.test:${site.address().port}`;
  // The foreign name leads to loopback, as after DNS rebinding, and no other name leads anywhere.
  const rules = 'MAP foreign.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1';
  const browser = await launchChromium([`--host-resolver-rules=${rules}`, '--no-proxy-server']);
  afterFile(() => browser.close());
  page = await browser.newPage();
});

const hasWorkflow = (id) =>
  place.client.workflow
    .getHandle(id)
    .describe()
    .then(Boolean, () => false);

/** Starts a workflow as the Web UI's own script does, with the token from its cookie. Gives the status. */
async function startFromPageOf(origin, id) {
  await page.goto(`${origin}/api/v1/settings`);
  return page.evaluate(
    async ([url, body]) => {
      const headers = { 'x-csrf-token': document.cookie.match(/_csrf=(\w+)/)?.[1] ?? '' };
      return (await fetch(url, { method: 'POST', body, headers })).status;
    },
    [`${WORKFLOWS}/${id}`, START],
  );
}

test("another site's page cannot start a workflow", async () => {
  await page.goto(foreignSite);
  for (const port of [ports.http, ports.ui]) {
    await page.evaluate(
      ([url, body]) => fetch(url, { method: 'POST', mode: 'no-cors', body }).then(() => {}),
      [`http://127.0.0.1:${port}${WORKFLOWS}/cross-origin`, START],
    );
  }
  expect(await hasWorkflow('cross-origin')).toBe(false);
});

test.each(['ui', 'http'])('a foreign name for the %s port gets no token, and starts nothing', async (name) => {
  expect(await startFromPageOf(`http://foreign.test:${ports[name]}`, `rebound-${name}`)).toBe(403);
  expect(await page.context().cookies('http://foreign.test')).toEqual([]);
  expect(await hasWorkflow(`rebound-${name}`)).toBe(false);
});

test("the Web UI opens from another site's link, and its own page can start a workflow", async () => {
  await page.goto(foreignSite);
  const [response] = await Promise.all([page.waitForResponse(`http://127.0.0.1:${ports.ui}/`), page.click('a')]);
  expect(response.status()).toBe(200);
  await page.waitForURL(/namespaces/);
  expect(await startFromPageOf(`http://127.0.0.1:${ports.ui}`, 'own')).toBe(200);
  expect(await hasWorkflow('own')).toBe(true);
});
