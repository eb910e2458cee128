import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { parseCounters } from '../../activities/hosts/remote/counters';
import { parseThread, ThreadTally } from '../../activities/hosts/threads';
import { eventually } from '../support/eventually';
import { localHosts } from './local/fixture';

const { create } = localHosts();
const valuesOf = (counters) => Object.fromEntries(counters.map(({ name, value }) => [name, value]));

describe('over a second, the tally of threads', () => {
  const thread = (id, state, runSeconds, waitSeconds, sleeps) => ({ id, state, runSeconds, waitSeconds, sleeps });
  const files = { schedstat: '5 5 5\n', status: 'State:\tD (disk sleep)\nvoluntary_ctxt_switches:\t7\n' };
  const after = (...readings) => {
    const tally = new ThreadTally();
    return Object.fromEntries(readings.map((threads, second) => tally.update(threads, second)).at(-1));
  };

  test('counts a wait that has not ended, in a thread that never slept', () => {
    expect(after([thread('a', 'runnable', 5, 1, 3)], [thread('a', 'runnable', 5.25, 1.25, 3)])).toEqual({
      cpu_wait_cores: 0.75,
      disk_wait_threads: 0,
      runnable_share: 1,
      thread_cores: 0.25,
      thread_wait_cores: 0.75,
    });
  });

  test('puts sleep down to the disk only for a thread that was seen there', () => {
    const before = [thread('a', 'asleep', 0, 0, 1), thread('b', 'asleep', 0, 0, 1)];
    expect(after(before, [thread('a', 'disk', 0.25, 0.25, 90), thread('b', 'asleep', 0.125, 0, 90)])).toMatchObject({
      disk_wait_threads: 0.5,
      runnable_share: 0,
    });
  });

  test('keeps to the disk for a thread that is seen running, until it is seen asleep elsewhere', () => {
    const seen = (...states) => states.map((state, second) => [thread('a', state, second / 2, 0, 90 * second)]);
    expect(after(...seen('disk', 'runnable', 'runnable')).disk_wait_threads).toBe(1);
    expect(after(...seen('disk', 'asleep', 'runnable')).disk_wait_threads).toBe(0);
  });

  test('lets a short-lived thread stand for those that it missed, and loses nothing when one ends', () => {
    expect(after([], [thread('a', 'runnable', 0.001, 0.003, 0)], [])).toMatchObject({ cpu_wait_cores: 0.75 });
  });

  test('has no thread from a kernel that counts nothing', () => {
    expect(parseThread('a', (file) => ({ ...files, schedstat: '0 0 0\n' })[file])).toBeUndefined();
  });

  test('does not take a parent that waits for its child to start for one that waits for the disk', () => {
    const stateAt = (wchan) => parseThread('a', (file) => ({ ...files, wchan })[file]).state;
    expect(['kernel_clone', 'jbd2_log_wait_commit'].map(stateAt)).toEqual(['asleep', 'disk']);
  });
});

describe("a container's waiting and capacity", () => {
  const machine = {
    '/proc/stat': ['cpu  100 20 30 9000 500 10 40 700 0 0', 'cpu0 1', 'cpu1 1', 'cpu2 1', 'cpu3 1'],
    '/proc/meminfo': ['MemTotal:        1048576 kB'],
    '/proc/self/status': ['Cpus_allowed_list:\t0,2-63'],
  };
  const read = (files) => {
    const named = Object.entries(files).map(([name, lines]) => [`/sys/fs/cgroup/${name}`, lines]);
    const lines = [...Object.entries(machine), ...named].flatMap(([path, own]) =>
      own.map((line) => `${path}:${line}\n`),
    );
    return valuesOf(parseCounters(lines.join('')));
  };
  const version1 = (quota, limit) => ({
    'cpu/cpu.stat': ['nr_throttled 30'],
    'cpuacct/cpuacct.stat': ['system 150'],
    'cpu/cpu.cfs_quota_us': [quota],
    'cpu/cpu.cfs_period_us': ['100000'],
    'memory/memory.stat': ['workingset_refault_file 7', 'total_workingset_refault_file 7'],
    'memory/memory.usage_in_bytes': ['33554432'],
    'memory/memory.limit_in_bytes': [limit],
  });
  const version2 = (quota, limit) => ({
    'cpu.stat': ['usage_usec 1', 'system_usec 1500000', 'nr_throttled 30'],
    'cpu.max': [`${quota} 100000`],
    'memory.stat': ['workingset_refault_anon 2', 'workingset_refault_file 5'],
    'memory.current': ['33554432'],
    'memory.max': [limit],
    'memory.pressure': ['some avg10=0.00 total=2000000', 'full avg10=0.00 total=1000000'],
    'io.pressure': ['some avg10=0.00 total=500000'],
  });

  test.each([version1, version2])('are read from either version of cgroups', (files) => {
    expect(read(files('50000', '67108864'))).toMatchObject({
      cpu_limit_cores: 0.5,
      cpu_throttled_share: 3,
      kernel_cores: 1.5,
      memory_limit_mb: 64,
      memory_full_share: 0.5,
      memory_refaults_s: 7,
      machine_cores: 4,
      machine_busy_cores: 9,
    });
  });

  test("are the machine's where it has no limits", () => {
    const unlimited = { cpu_limit_cores: 3, memory_limit_mb: 1024 };
    expect(read(version1('-1', '9223372036854771712'))).toMatchObject(unlimited);
    expect(read(version2('max', 'max'))).toMatchObject({ ...unlimited, memory_wait_share: 2, disk_wait_share: 0.5 });
  });
});

test("the remote shell's reading of this machine has its threads and its capacity", () => {
  const always = [
    'cpu_cores',
    'kernel_cores',
    'memory_mb',
    'net_in_mb_s',
    'cpu_limit_cores',
    'memory_limit_mb',
    'machine_busy_cores',
  ];
  const library = join(__dirname, '../../activities/hosts/remote/library/counters.sh');
  const printed = execFileSync('/bin/sh', ['-ec', '. "$0"; print_counters', library], {
    maxBuffer: 2 ** 26,
  }).toString();
  expect(printed).toContain(`/proc/${process.pid}/task/${process.pid}/schedstat:`);
  expect(valuesOf(parseCounters(printed))).toMatchObject({
    cpu_wait_cores: 0,
    ...Object.fromEntries(always.map((name) => [name, expect.any(Number)])),
  });
});

test('a local thread that never sleeps is running or waiting all the time, however busy the machine is', async () => {
  const { host } = await create();
  const read = async () => valuesOf(await host.readCounters());
  await host.startService({ id: 'busy', command: 'while :; do :; done', env: {} });
  const start = await eventually(async () => {
    const reading = await read();
    return reading.thread_cores > 0.02 && reading;
  });
  const growth = await eventually(async () => {
    const now = await read();
    const grown = Object.fromEntries(Object.keys(now).map((name) => [name, now[name] - start[name]]));
    return grown.runnable_share > 1 && grown;
  });
  expect((growth.thread_cores + growth.thread_wait_cores) / growth.runnable_share).toBeGreaterThan(0.7);
  expect(growth.service_cores).toBeGreaterThan(0.9 * growth.thread_cores);
});
