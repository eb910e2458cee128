import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { checkSnapshotPaths, outsideRoots } from '../../activities/hosts/local/snapshots/roots';
import { localHosts } from '../hosts/local/fixture';
import { runOn } from '../support/hosts';

const { scratch, home, create } = localHosts();
const userHome = join(scratch, 'users/me');
const surroundings = { home, environment: { HOME: userHome } };
mkdirSync(userHome, { recursive: true });
symlinkSync(userHome, join(scratch, 'shortcut'));

test.each([
  ['/', 'whole filesystem'],
  ['/opt/..', 'whole filesystem'],
  ['~', 'home folder'],
  [`${userHome}/`, 'home folder'],
  [join(scratch, 'users'), 'home folder'],
  [join(scratch, 'shortcut'), 'home folder'],
  [home, 'SONDE_HOME'],
  [join(home, 'sonde.db'), 'SONDE_HOME'],
  ['$HOME/app', 'variables are not expanded'],
  ['/usr', 'is shared'],
  ['/var/lib', 'is shared'],
  ['data/../..', 'leads out of the working directory'],
  ['../snapshots', 'leads out of the working directory'],
])('the snapshot path %s is refused', (path, reason) => {
  expect(checkSnapshotPaths([path], surroundings)).toEqual([expect.stringContaining(reason)]);
});

test("an application's own folders are allowed, and each is snapshotted once", () => {
  const paths = ['data', '..data', '~/app', join(scratch, 'shortcut/app/inner'), `${home}-of-mine`];
  expect(checkSnapshotPaths(paths, surroundings)).toEqual([]);
  expect(outsideRoots(paths, surroundings)).toEqual([join(userHome, 'app'), `${home}-of-mine`]);
});

test('a host is not created with a refused path', async () => {
  await expect(create({ snapshotPaths: [scratch] })).rejects.toMatchObject({ name: 'HostRefused' });
});

test('a path outside the working directory is restored, and outlives the host', async () => {
  const app = join(scratch, 'app');
  const { host, provider, request } = await create({ snapshotPaths: [app] });
  await runOn(host, 'mkdir "$app"; touch "$app/kept"', { env: { app } });
  await host.snapshot('step');
  await runOn(host, 'mv "$app/kept" "$app/debris"', { env: { app } });
  await host.restore('step');
  await provider.destroy(request);
  expect(readdirSync(app)).toEqual(['kept']);
});

test('two live hosts cannot share a path, but one can follow another', async () => {
  const shared = join(scratch, 'shared');
  const first = await create({ snapshotPaths: [shared] });
  await expect(create({ snapshotPaths: [join(shared, 'inner')] })).rejects.toThrow('in use by another local host');
  await first.provider.destroy(first.request);
  await expect(create({ snapshotPaths: [shared] })).resolves.toBeDefined();
});
