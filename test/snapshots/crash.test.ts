import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { localHosts } from '../hosts/local/fixture';
import { killAtCall, signalThatEnded, startWorker } from '../hosts/local/worker-process';
import { outputOf } from '../support/hosts';
import { describeTree } from './tree';

const { home, create } = localHosts();

const BUILD =
  'mkdir -p a/b; for n in 1 2 3; do echo $n > a/b/$n; done; ln a/b/1 twin; ln -s a link; chmod 0 a/b/2; chmod 500 a';
const DAMAGE =
  'chmod 700 a; rm -rf a/b/2 a/b/3 link twin; echo x > a/b/1; mkdir -p debris/deep; echo x > debris/deep/x';

test.each([
  ['before the first copy', killAtCall('copyFileSync', 1), false],
  ['before the last copy', killAtCall('copyFileSync', 3), false],
  ['before the commit', killAtCall('renameSync', 1, 'step.json.part'), false],
  ['after the commit', killAtCall('rmSync', 1, 'earlier.json'), true],
])('a worker killed in a snapshot, %s, leaves a whole snapshot or none', async (_, kill, isCommitted) => {
  const { host, request, work, folder } = await create();
  await outputOf(host, 'echo earlier > file');
  await host.snapshot('earlier');
  await outputOf(host, `rm file; ${BUILD}`);
  const before = describeTree(work);
  const worker = startWorker(home, request, `${kill} await host.snapshot('step')`);
  expect(await signalThatEnded(worker)).toBe('SIGKILL');
  expect(await host.hasSnapshot('step')).toBe(isCommitted);
  if (!isCommitted) await host.snapshot('step');
  await outputOf(host, DAMAGE);
  await host.restore('step');
  expect(describeTree(work)).toEqual(before);
  await host.snapshot('later');
  expect(readdirSync(join(folder, 'snapshots', 'copies'))).toHaveLength(3);
});

test.each([
  ['rmdirSync', 2],
  ['copyFileSync', 2],
  ['linkSync', 1],
  ['lutimesSync', 1],
])('a restore whose worker was killed at %s number %i is completed by the next', async (call, nth) => {
  const { host, request, work } = await create();
  await outputOf(host, BUILD);
  const before = describeTree(work);
  await host.snapshot('step');
  await outputOf(host, DAMAGE);
  const worker = startWorker(home, request, `${killAtCall(call, nth)} await host.restore('step')`);
  expect(await signalThatEnded(worker)).toBe('SIGKILL');
  expect(describeTree(work)).not.toEqual(before);
  await host.restore('step');
  expect(describeTree(work)).toEqual(before);
});
