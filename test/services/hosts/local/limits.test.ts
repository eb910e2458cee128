import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Host } from '../../../../activities/hosts/host';
import { localHosts } from '../../../hosts/local/fixture';
import { outputOf, runOn } from '../../../support/hosts';
import { isAlive } from '../../../support/processes';

// These need root, for cgroups.
const { create } = localHosts();

const allocate = (megabytes: number) => [process.execPath, '-e', `Buffer.alloc(${megabytes} * 2 ** 20, 1)`];
const cpuSecondsOf = async (host: Host) =>
  Number((await host.readCounters()).find(({ name }) => name === 'cpu_cores')?.value);

test('whole processors are pinned, and two hosts get different ones', async () => {
  const hosts = [await create({ limits: { cpus: 1 } }), await create({ limits: { cpus: 1 } })];
  const seen = await Promise.all(hosts.map(({ host }) => outputOf(host, 'nproc; taskset -cp $$ | cut -d: -f2')));
  expect(seen).toEqual([expect.stringMatching(/^1\n \d+\n$/), expect.stringMatching(/^1\n \d+\n$/)]);
  expect(seen[0]).not.toBe(seen[1]);
});

test('a fraction of a processor is shared by all the processes', async () => {
  const { host } = await create({ limits: { cpus: 0.1 } });
  const { wallSeconds } = await runOn(host, 'yes > /dev/null & yes > /dev/null', { timeoutMs: 2000 });
  const share = (await cpuSecondsOf(host)) / wallSeconds;
  expect(share).toBeGreaterThan(0.02);
  expect(share).toBeLessThan(0.13);
});

test('a job over the memory limit is reported as such, and later failures are not', async () => {
  const { host } = await create({ limits: { memory_mb: 128 } });
  expect(await runOn(host, allocate(32))).toMatchObject({ ending: 'exited', exitStatus: 0 });
  expect(await runOn(host, allocate(256))).toMatchObject({ ending: 'out-of-memory', exitStatus: 137 });
  expect(await runOn(host, 'kill -9 $$')).toMatchObject({ ending: 'exited', exitStatus: 137 });
});

test('destroy ends an orphan that shed every marker, and removes the cgroups', async () => {
  const { host, provider, request, folder } = await create({ limits: { cpus: 0.5, memory_mb: 128 } });
  const pid = await outputOf(
    host,
    `env -i setsid sleep 600 8<&- & until grep -q sleep /proc/$!/comm; do :; done; echo $!`,
  );
  const { cgroup, cpu, memory } = JSON.parse(readFileSync(join(folder, 'host.json'), 'utf8')).limits;
  const present = () => [isAlive(pid), ...[cgroup, cpu.cgroup, memory.cgroup].map(existsSync)];
  expect(present()).toEqual([true, true, true, true]);
  await provider.destroy(request);
  expect(present()).toEqual([false, false, false, false]);
});
