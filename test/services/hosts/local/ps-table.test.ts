import childProcess from 'node:child_process';
import { createPsTable } from '../../../../activities/hosts/local/processes/ps-table';
import { describeHostContract } from '../../../hosts/contract';
import { localHosts, providerIn } from '../../../hosts/local/fixture';
import { temporaryFolder } from '../../../support/folders';

const home = temporaryFolder();
const { create } = localHosts();

// The way that a Mac's processes are found, here with Linux's own ps.
describeHostContract('a local host that knows its processes only from ps', () => ({
  newProvider: () => providerIn(home, { cgroups: {}, table: createPsTable() }),
  spec: { kind: 'local' },
}));

test('what is read while a job is timed never blocks the worker, whose clock may be timing it', async () => {
  const { host } = await create({ machine: { cgroups: {}, table: createPsTable() } });
  await host.startService({ id: 'db', command: 'exec sleep 600', env: {} });
  const blocking = jest.spyOn(childProcess, 'spawnSync');
  expect((await host.readCounters()).find(({ name }) => name === 'memory_mb').value).toBeGreaterThan(0);
  expect(await host.serviceState('db')).toEqual({ isRunning: true });
  expect(blocking).not.toHaveBeenCalled();
  await host.stop('db');
  expect(blocking).toHaveBeenCalled();
  blocking.mockRestore();
});
