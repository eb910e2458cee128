import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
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
  const cgroup = (path: string, handedDown: string) => {
    const folder = join(scratch, path);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'cgroup.procs'), '');
    writeFileSync(join(folder, 'cgroup.subtree_control'), `${handedDown}\n`);
    return folder;
  };
  const slice = cgroup('slice', 'cpu memory pids');
  const means = { cgroups: { unified: cgroup('slice/terminal', '') }, processors: [0, 1] };

  test("a host without limits goes beneath the worker's cgroup", () => {
    expect(planLimits({ kind: 'local' }, 'free', means, []).cgroup).toBe(join(means.cgroups.unified, 'free'));
  });

  test('a limited host goes beside it, where the controllers are', () => {
    const limits = planLimits({ kind: 'local', cpus: 1.5, memory_mb: 64 }, 'held', means, []);
    createCgroups(limits);
    const settings = ['cpu.max', 'memory.max'].map((file) => readFileSync(join(slice, 'held', file), 'utf8'));
    expect(settings).toEqual(['150000 100000', '67108864']);
    writeFileSync(join(slice, 'held', 'memory.events'), 'oom 5\noom_kill 2\noom_group_kill 0\n');
    expect(outOfMemoryKills(limits)).toBe(2);
  });

  test('a controller that is not handed down is refused', () => {
    cgroup('bare', 'pids');
    const bare = { ...means, cgroups: { unified: cgroup('bare/terminal', '') } };
    expect(() => planLimits({ kind: 'local', memory_mb: 64 }, 'held', bare, [])).toThrow('cannot enforce');
  });
});
