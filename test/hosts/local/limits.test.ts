import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createCgroups, outOfMemoryKills, planLimits } from '../../../activities/hosts/local/limits';
import { localHosts } from './fixture';

const { scratch, create } = localHosts();

test.each([
  [{ memory_mb: 100 }, /cannot enforce "memory_mb: 100"/],
  [{ cpus: 0.5 }, /cannot enforce "cpus: 0.5"/],
  [{ cpus: 1 }, /cannot enforce "cpus: 1"/],
  [{ cpus: 3 }, /"cpus: 3": this worker can give from 0.01 to 2/],
])('%j is refused, saying why, where nothing can enforce it', async (limits, message) => {
  const creating = create({ limits, machine: { cgroups: {}, taskset: undefined, processors: [0, 1] } });
  await expect(creating).rejects.toMatchObject({ name: 'HostRefused', message: expect.stringMatching(message) });
});

test('whole processors need no cgroup, and go where other hosts are fewest', () => {
  const means = { cgroups: {}, taskset: 'taskset', processors: [2, 3, 4, 5] };
  const first = planLimits({ kind: 'local', cpus: 3 }, 'a', means, []);
  const second = planLimits({ kind: 'local', cpus: 2 }, 'b', means, [first]);
  expect([first.pinning?.processors, second.pinning?.processors]).toEqual([
    [2, 3, 4],
    [5, 2],
  ]);
});

describe('in a folder laid out like cgroups of version 2', () => {
  const read = (...path: string[]) => readFileSync(join(...path), 'utf8');
  const scope = (name: string, controllers: string, pids = [process.pid]) => {
    const folder = join(scratch, 'user.slice', name);
    const files = { procs: `${pids.join('\n')}\n`, controllers, subtree_control: '', type: 'domain' };
    mkdirSync(folder, { recursive: true });
    for (const [file, text] of Object.entries(files)) writeFileSync(join(folder, `cgroup.${file}`), text);
    return folder;
  };
  const plan = (limits: object, unified: string) =>
    planLimits({ kind: 'local', ...limits }, 'held', { cgroups: { unified }, processors: [0, 1] }, []);

  test("a host without limits goes beneath the worker's cgroup, and the worker stays", () => {
    const own = scope('terminal.scope', '');
    createCgroups(plan({}, own));
    expect([existsSync(join(own, 'held')), existsSync(join(own, 'sonde-worker'))]).toEqual([true, false]);
  });

  test('a limited host goes there too, once the worker is in a leaf and the controllers are handed down', () => {
    const own = scope('delegated.scope', 'cpu memory pids\n', [process.ppid, process.pid]);
    const limits = plan({ cpus: 1.5, memory_mb: 64 }, own);
    createCgroups(limits);
    const files = ['sonde-worker/cgroup.procs', 'cgroup.subtree_control', 'held/cpu.max', 'held/memory.max'];
    expect(files.map((file) => read(own, file))).toEqual([
      `${process.pid}`,
      '+cpu +memory',
      '150000 100000',
      '67108864',
    ]);
    writeFileSync(join(own, 'held', 'memory.events'), 'oom 5\noom_kill 2\noom_group_kill 0\n');
    expect(outOfMemoryKills(limits)).toBe(2);
    expect(plan({ memory_mb: 64 }, join(own, 'sonde-worker')).cgroup).toBe(join(own, 'held'));
  });

  test('a controller that was not delegated is refused with the remedy, though the slice has it', () => {
    writeFileSync(join(scope('.', 'cpu memory'), 'cgroup.subtree_control'), 'cpu memory');
    expect(() => plan({ cpus: 0.5 }, scope('bare.scope', 'memory pids'))).toThrow(/cannot enforce.*Delegate=yes/);
  });

  test("a stranger in the worker's cgroup is not moved", () => {
    // The folder only names this process; nothing is done to it.
    const own = scope('shared.scope', 'memory', [process.pid, 1]);
    expect(() => createCgroups(plan({ memory_mb: 64 }, own))).toThrow(/also holds the process \d+\. .*Delegate=yes/);
    expect(existsSync(join(own, 'sonde-worker'))).toBe(false);
  });
});
