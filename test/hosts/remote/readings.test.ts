import { parseCounters } from '../../../activities/hosts/remote/counters';
import { parseExit } from '../../../activities/hosts/remote/jobs';
import { changesBetween, parseListing } from '../../../activities/hosts/remote/listing';

const printed = (files) =>
  Object.entries(files)
    .flatMap(([name, lines]) => lines.map((line) => `${name}:${line}\n`))
    .join('');
const valuesOf = (files) => Object.fromEntries(parseCounters(printed(files)).map(({ name, value }) => [name, value]));

test("a machine's counters leave out idle, waiting and stolen time, and add up its disks", () => {
  const files = {
    '/proc/stat': ['cpu  100 20 30 9000 500 10 40 700 0 0', 'cpu0 100 20 30 9000 500 10 40 700 0 0'],
    '/proc/meminfo': ['MemTotal:        4096 kB', 'MemFree:          512 kB', 'MemAvailable:    1024 kB'],
    '/sys/block/sda/stat': ['  9 9 2048 9 9 9 4096 9 0 9 9'],
    '/sys/block/sdb/stat': ['  9 9 2048 9 9 9 8192 9 0 9 9'],
    '/proc/net/dev': ['  eth0: 1048576 1 0 0 0 0 0 0 3145728 1 0 0 0 0 0 0'],
  };
  const disks = { disk_read_mb_s: 2, disk_write_mb_s: 6 };
  expect(valuesOf(files)).toMatchObject({ cpu_cores: 2, memory_mb: 3, ...disks, net_in_mb_s: 1, net_out_mb_s: 3 });
  expect(parseCounters(printed(files)).every(({ isMachineWide }) => isMachineWide)).toBe(true);
});

test("a container's counters under cgroup v2 leave out the page cache", () => {
  const files = {
    '/sys/fs/cgroup/cpu.stat': ['usage_usec 1500000', 'user_usec 1000000'],
    '/sys/fs/cgroup/memory.stat': ['anon 2097152', 'file 99999999', 'shmem 1048576', 'anon_thp 2097152'],
    '/sys/fs/cgroup/io.stat': ['8:0 rbytes=1048576 wbytes=2097152 rios=1 wios=2 dbytes=0 dios=0'],
  };
  expect(valuesOf(files)).toEqual({ cpu_cores: 1.5, memory_mb: 3, disk_read_mb_s: 1, disk_write_mb_s: 2 });
});

test.each([
  ['the time of day, when both clocks agree', '100.0001 7.00 101.2346 8.23', 1.2345],
  ['the time of day, in a locale with decimal commas', '100,0001 7.00 101,2346 8.23', 1.2345],
  ['the uptime, when the clock was set meanwhile', '100.0001 7.00 3701.2346 8.23', 1.23],
  ['the uptime, when date has no nanoseconds', '100.%N 7.00 101.%N 8.23', 1.23],
])('a job is timed by %s', (_, clocks, wallSeconds) => {
  expect(parseExit(`0 0 0 ${clocks}\n`)).toEqual({ exitStatus: 0, isOutOfMemory: false, wallSeconds });
});

test('a file that could change without a trace is always copied', () => {
  const entries = [
    '41ed|0:0|2|1|0|100|00:01:40.5|/top//',
    '81a4|0:0|1|2|5|100|00:01:40.5|/top/fine//',
    '81a4|0:0|1|3|5|100|00:01:40.000000000|/top/this second//',
    '81a4|0:0|1|4|5|10|00:00:10.000000000|/top/long ago//',
    '81a4|0:0|1|5|5|10|00:00:10.5|/top/mapped//',
  ];
  const text = Buffer.from(`${entries.join('\n')}\n`);
  const saved = parseListing(text, '/top', { listedAtSeconds: 100, mappedInodes: new Set(['5']) });
  expect(changesBetween(parseListing(text, '/top'), saved).copy).toEqual(['/this second', '/mapped']);
});
