import path from 'node:path';
import { launchChromium } from '../../bench/speed/chromium';
import { Sonde } from '../../client';
import { afterFile } from '../support/cleanup';
import { eventually } from '../support/eventually';
import { gatedStudy } from '../support/gate';
import { devProject } from '../support/sonde';

let place;
let page;

beforeAll(async () => {
  place = await devProject();
  const browser = await launchChromium();
  afterFile(() => browser.close());
  page = await browser.newPage({ viewport: { width: 1400, height: 1100 } });
  await page.route(
    (url) => url.hostname !== '127.0.0.1',
    (route) => route.abort(),
  );
});

/** Waits for the page of a workflow's latest run, frames included, to show the text. SCREENSHOTS names a folder for pictures. */
async function expectToShow(id, tab, pattern) {
  const { runId } = await place.client.workflow.getHandle(id).describe();
  await page.goto(
    `http://127.0.0.1:${place.server.running().ports.ui}/namespaces/default/workflows/${id}/${runId}/${tab}`,
  );
  const text = async () =>
    (
      await Promise.all(page.frames().map((frame) => frame.evaluate(() => document.body?.textContent).catch(() => '')))
    ).join('\n');
  await eventually(async () => pattern.test(await text()), 30_000).catch(() => {});
  if (process.env.SCREENSHOTS) await page.screenshot({ path: path.join(process.env.SCREENSHOTS, `${id}-${tab}.png`) });
  expect(await text()).toMatch(pattern);
}

test('the Web UI tells the story of a study without a payload being opened', async () => {
  const gate = gatedStudy({}, 2);
  const { run, ...rest } = gate.study;
  const components = {
    worker: { replicas: 2, steps: [{ id: 'install', run: 'true' }] },
    driver: { steps: [{ id: 'bench', needs: ['worker.install'], measure: true, run }] },
  };
  const sonde = new Sonde(place.client);
  const study = await sonde.start({ study: { ...rest, components } }, { id: 'story' });
  await gate.waiting();

  await expectToShow('story', 'timeline', /explore: a=\d b=\d/);
  await expectToShow('story', 'user-metadata', /Deployments:\s*2 of 4.*Best so far:\s*a=\d b=\d/s);
  const [{ deploymentId }] = await (await place.store()).samples.list('story');
  await expectToShow(deploymentId, 'timeline', /worker\[2\]\.install/);
  gate.open();
  await study.result();
  // The finished study is one page, with all its rounds.
  await expectToShow('story', 'timeline', /(explore: a=\d b=\d.*){4}/s);

  const retried = { ...rest, retry: { backoff: '1h' }, run: 'echo "no licence" >&2; exit 75' };
  const stuck = await sonde.start({ study: retried }, { id: 'stuck' });
  await eventually(async () => (await stuck.status()).delays?.length);
  await expectToShow('stuck', 'user-metadata', /Deployment 1:\s*main.run is being retried.*no licence/s);
  await stuck.cancel();

  const broken = await sonde.start(
    { study: { ...rest, budget: 1, run: 'echo "disk on fire" >&2; exit 3' } },
    { id: 'broken' },
  );
  await expect(broken.result()).rejects.toThrow();
  await expectToShow('broken', 'timeline', /Every deployment failed.*disk on fire/s);
});
