import type { Host } from '../../../activities/hosts/host';
import type { WorkerMachine } from '../../../activities/hosts/local/machine';
import { RisingTotal } from '../../../activities/hosts/local/meter';
import { eventually } from '../../support/eventually';
import { outputOf, runOn } from '../../support/hosts';
import { localHosts } from './fixture';

const burn = (seconds: number) => `while (process.cpuUsage().user + process.cpuUsage().system < ${seconds * 1e6});`;

async function read(host: Host): Promise<Record<string, number>> {
  return Object.fromEntries((await host.readCounters()).map(({ name, value }) => [name, value]));
}

describe.each<[string, Partial<WorkerMachine>]>([
  ['as this machine allows', {}],
  ['without cgroups', { cgroups: {} }],
])("a local host's counters, %s", (_, machine) => {
  const { create } = localHosts({ machine });
  const env = { NODE: process.execPath, BURN: burn(0.15) };

  test("count children that start and end between two readings, and not a neighbour's", async () => {
    const [{ host }, neighbour] = [await create(), await create()];
    const [before, neighbourBefore] = [await read(host), await read(neighbour.host)];
    await runOn(host, '"$NODE" -e "$BURN"; "$NODE" -e "$BURN"; true', { env });
    const seconds = (await read(host)).cpu_cores - before.cpu_cores;
    expect(seconds).toBeGreaterThan(0.26);
    expect(seconds).toBeLessThan(0.5);
    expect((await read(neighbour.host)).cpu_cores).toBe(neighbourBefore.cpu_cores);
  });

  test('count nothing twice when children are also seen alive', async () => {
    const { host } = await create();
    const before = await read(host);
    const reader = setInterval(() => read(host), 10);
    await runOn(host, '"$NODE" -e "$BURN"; "$NODE" -e "$BURN"; true', { env }).finally(() => clearInterval(reader));
    const seconds = (await read(host)).cpu_cores - before.cpu_cores;
    expect(seconds).toBeGreaterThan(0.26);
    expect(seconds).toBeLessThan(0.5);
  });

  test("show a service's memory while it runs", async () => {
    const { host } = await create();
    const code = 'globalThis.held = Buffer.alloc(100 * 2 ** 20, 1); console.log("held"); setInterval(() => {}, 1000)';
    await host.startService({ id: 'db', command: [process.execPath, '-e', code], env: {} });
    await eventually(async () => (await host.serviceOutput('db')).log !== '');
    expect((await read(host)).memory_mb).toBeGreaterThan(100);
    expect((await read(host)).memory_mb).toBeLessThan(200);
    await host.stop('db');
    expect((await read(host)).memory_mb).toBe(0);
  });

  test('mark as machine-wide the network and the use of the machine, and nothing else', async () => {
    const { host } = await create();
    await outputOf(host, 'true');
    for (const { name, isMachineWide } of await host.readCounters())
      expect(isMachineWide).toBe(/^(net|machine)_/.test(name));
  });
});

describe('a tally', () => {
  /** Each reading lists [pid, parent, amount]. */
  const totalsOf = (...readings: [number, number, number | undefined][][]) => {
    const tally = new RisingTotal();
    return readings.map((reading) => {
      const processes = reading.map(([pid, parentPid]) => ({
        pid,
        parentPid,
        started: 1,
        cpuSeconds: 0,
        state: 'running' as const,
      }));
      tally.update(processes, ({ pid }) => reading.find(([each]) => each === pid)?.[2]);
      return tally.total;
    });
  };

  test('counts a child once when its amount passes to an ancestor', () => {
    expect(
      totalsOf(
        [
          [1, 0, 1],
          [2, 1, 2],
          [3, 2, 4],
        ],
        [[1, 0, 9]],
      ),
    ).toEqual([7, 9]);
  });

  test('keeps what an orphan used, and what a parent never inherited', () => {
    expect(
      totalsOf(
        [
          [1, 0, 1],
          [2, 1, 5],
          [3, 0, 4],
        ],
        [[1, 0, 1]],
        [[1, 0, 1]],
        [[1, 0, 3]],
      ),
    ).toEqual([10, 10, 10, 12]);
  });

  test('counts a child once when it went just after its parent was read', () => {
    expect(
      totalsOf(
        [
          [1, 0, 1],
          [2, 1, 5],
        ],
        [[1, 0, 1]],
        [[1, 0, 7]],
      ),
    ).toEqual([6, 6, 7]);
  });

  test('is missing, not zero, while no process can be read', () => {
    expect(totalsOf([[1, 0, 2]], [[1, 0, undefined]], [[1, 0, 3]])).toEqual([2, undefined, 3]);
  });
});
