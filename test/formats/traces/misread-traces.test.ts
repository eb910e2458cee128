import type { TraceFile, TraceOptions } from '../../../shared/formats/traces/format';
import { parseTraces } from '../../../shared/formats/traces/parse';
import { learnPhases } from '../../../shared/phases/learn';
import { summarisePhases } from '../../../shared/phases/summary';
import type { PhaseFindings } from '../../../shared/study/phases';
import type { Trace } from '../../../shared/study/trace';
import { dstat, ROWS } from './recordings';

type Lines = readonly (string | readonly string[])[];

const read = (lines: Lines, options?: TraceOptions): TraceFile =>
  parseTraces(`${lines.flat().join('\n')}\n`, 'run.txt', options);
const rows = (count: number, row: (at: number) => string | string[]): string[] =>
  Array.from({ length: count }, (_, at) => row(at)).flat();
const values = ({ columns }: Trace, name: string): number[] => [
  ...(columns.find((column) => column.name === name)?.values ?? []),
];
const said = ({ warnings }: TraceFile, kind: string): string =>
  warnings.flatMap((warning) => (warning.kind === kind ? warning.message : [])).join('\n');
const clock = (seconds: number): string => new Date(1000 * seconds).toISOString().slice(11, 19);
const phasesOf = ({ traces, countsRows }: TraceFile): PhaseFindings =>
  learnPhases(traces, { method: 'kmeans', phases: 2, countsRows }).findings;
const isBusy = (at: number): boolean => at >= 12;

test("Kubernetes' millicores and mebibytes are readings", () => {
  const file = read(['time,pod,cpu,memory', rows(24, (at) => `${clock(at)},db,${isBusy(at) ? 1700 + at : 30}m,512Mi`)]);
  expect([values(file.traces[0], 'cpu')[12], values(file.traces[0], 'memory')[0]]).toEqual([1.712, 2 ** 29]);
  expect(phasesOf(file).phases.map(({ name }) => name)).toEqual(['cpu-heavy', 'idle']);
});

test("readings with units are in bytes, with a warning where their column's name says otherwise", () => {
  const file = read(['t,used [MiB],free [MiB]', '0,8 MiB,5', '1,2 GiB,6', '2,7,7']);
  expect(values(file.traces[0], 'used [MiB]')).toEqual([8, 2048, 7].map((mib) => mib * 2 ** 20));
  expect(values(file.traces[0], 'free [MiB]')).toEqual([5, 6, 7]);
  expect(said(file, 'unit')).toMatch(/"used \[MiB\]" is shown in bytes, and not in MiB\.$/);
});

describe('interleaved devices', () => {
  const interleaved = (name: string, ids: readonly string[], lagSeconds: number): Lines => [
    `time,${name},load`,
    rows(12, (at) => ids.map((id, place) => `${at + place * lagSeconds},${id},${place === 0 ? 80 + at : 0} %`)),
  ];

  test.each([
    ['index', ['0', '1'], 0.004],
    ['pid', ['311', '4077'], 0.5],
    ['socket', ['0', '1', '2'], 0],
    ['service', ['web', 'db'], 0.5],
  ])('are told apart by %s', (name, ids, lagSeconds) => {
    const file = read(interleaved(name, ids, lagSeconds));
    expect(file.traces.map((trace) => [trace.name, trace.t.length])).toEqual(ids.map((id) => [`run/${id}`, 12]));
    expect([file.traces[0].t[11], values(file.traces[0], 'load')[11]]).toEqual([11, 91]);
    expect(said(file, 'columns-used')).toContain(`There is a trace for each "${name}"`);
  });

  test('that nothing gives away are told apart by --by', () => {
    const lines = interleaved('socket', ['0', '1'], 0.5);
    expect([read(lines).traces.length, read(lines, { by: ['Socket'] }).traces.length]).toEqual([1, 2]);
    expect(() => read(lines, { by: ['sockt'] })).toThrow('Did you mean "socket"?');
  });
});

test('without a clock, time is in rows until an interval is given', () => {
  const lines = [' r  b swpd free us sy', rows(24, (at) => `1 0 0 900 ${isBusy(at) ? 90 : 3} 1`)];
  expect(said(read(lines), 'no-clock')).toContain('--interval');
  expect(summarisePhases(phasesOf(read(lines)))).toContain('1 visit of about 12 rows');
  expect(summarisePhases(phasesOf(read(lines, { intervalSeconds: 5 })))).toContain('1 visit of about 60 s');
  expect(read(['step,cpu', '0,5', '1,6']).countsRows).toBe(true);
  expect([...read(['t,cpu', '0,5', '1,6'], { intervalSeconds: 5 }).traces[0].t]).toEqual([0, 1]);
});

test('user time is the CPU, and a trace of I/O wait names no phase', () => {
  const file = read(['t,%user,%iowait,%idle', rows(24, (at) => `${at},${isBusy(at) ? '90,0.3,9.7' : '3,0.1,96.9'}`)]);
  expect(phasesOf(file).phases.map(({ name }) => name)).toEqual(['cpu-heavy', 'idle']);
});

test.each([
  [['sda', 'sda1', 'dm-0'], 1],
  [['nvme0n1', 'nvme0n1p2', 'vg-root', 'nvme0n10'], 2],
  [['dev8-0', 'dev8-1', 'dev8-16', 'dev253-0'], 2],
  [['xvda1', 'xvdb'], 2],
  [['dm-0'], 1],
])('of the devices %j, sar counts %d', (devices, count) => {
  const [trace] = read(['10:00:00 DEV rkB/s wkB/s', devices.map((name) => `10:00:01 ${name} 0.00 700.00`)]).traces;
  expect(values(trace, 'disk')).toEqual([700 * count]);
});

describe('a clock that is set back an hour', () => {
  const times = [60, 90, 120, 150, 120, 150, 180, 210, 240, 270].map((minutes) => clock(60 * minutes));
  const sar = [
    '00:30:00 CPU %user',
    times.map((time, at) => `${time} all ${at}.00`),
    '00:30:00 kbmemused',
    times.map((time) => `${time} 500`),
  ];

  test.each([
    ['sar', sar],
    ['a long sheet', ['time,metric,value', times.flatMap((time, at) => [`${time},cpu,${at}`, `${time},memory,500`])]],
    ['a wide sheet', ['time,cpu,memory', times.map((time, at) => `${time},${at},500`)]],
  ])('keeps every row of %s, at its own time', (_, lines) => {
    const file = read(lines);
    expect(file.traces.flatMap((trace) => values(trace, 'cpu'))).toEqual([...times.keys()]);
    expect(file.traces.flatMap((trace) => values(trace, 'memory'))).toEqual(times.map(() => 500));
    expect(file.traces.flatMap(({ t }) => [...t].map(clock))).toEqual(times);
    expect(said(file, 'restarts')).toContain('set back');
  });

  test('is not seen in two exports that overlap and agree', () => {
    const part = (from: number): string[] => rows(12, (at) => `${from + at},cpu,${from + at}`);
    expect(read(['t,metric,value', part(0), part(6)]).traces.map(({ t }) => t.length)).toEqual([18]);
  });
});

test("sar's two columns called retrans/s are both kept", () => {
  const lines = [
    '10:00:00 call/s retrans/s',
    '10:00:01 1.00 2.00',
    '10:00:00 estres/s retrans/s',
    '10:00:01 3.00 4.00',
  ];
  expect(read(lines).traces[0].columns.map((column) => column.values[0])).toEqual([1, 2, 3, 4]);
});

test("a total of the CPU's states is missing where one of them is", () => {
  const [trace] = read(['10:00:00 CPU %user %system', '10:00:01 all 80.00 2.00', '10:00:02 all n/a 2.00']).traces;
  expect(values(trace, 'cpu')).toEqual([82, Number.NaN]);
});

test('hosts whose names differ only in case or punctuation are pointed out', () => {
  expect(said(read(['t,host,cpu', '0,web,1', '1,Web.,2', '2,web,3']), 'likely-slip')).toContain('"web", "Web."');
});

test('columns that are not read are named', () => {
  const file = read(['Timestamp,Name,CPUPerc,MemUsage,Spare', rows(3, (at) => `${at},db,5%,"90MiB / 1GiB",`)]);
  expect(said(file, 'column-left-out')).toContain('"MemUsage": "90MiB / 1GiB"');
  expect(said(file, 'columns-used')).toMatch(/using CPUPerc.*"Name", "MemUsage".*empty: "Spare"/s);
});

test.each([
  ['iostat', ['Linux 6.1 (db1) 03/14/31', 'avg-cpu:  %user %idle', '5.00 95.00', 'Device  tps kB_read/s', 'sda 1 2']],
  ['pidstat', ['10:00:00 UID PID %usr Command', '10:00:01 0 311 5.00 node']],
  ['top', ['top - 10:00:00 up 3 days', 'Tasks: 118 total']],
])("%s's output is refused by its name", (tool, lines) => {
  expect(() => read(lines)).toThrow(`is ${tool}'s output, which Sonde does not read. Record with: sar`);
});

test.each([
  ['all CPUs', '-1;30.00', 'sum;9.00;24;1.00;LOC;8.00'],
  ['each CPU', '-1;30.00;0;30.00', 'sum;9.00;9.00;LOC;8.00;8.00'],
])('interrupts of %s do not disturb the other sections of sadf -dh', (_, cpus, interrupts) => {
  const [trace] = read([
    '# hostname;interval;timestamp;CPU;%user[...];INTR;CPU*[...];kbmemfree;kbmemused',
    rows(2, (at) => `db1;1;190000000${at};${cpus};${interrupts};7;500`),
  ]).traces;
  expect([values(trace, 'cpu'), values(trace, 'memory')].flat()).toEqual([30, 30, 500, 500]);
});

describe('dool', () => {
  const dool = (flag: string): string =>
    dstat(ROWS)
      .replace('Dstat 0.7.3', 'dool 1.3.2')
      .replace('dstat -t', `dool ${flag} -t`)
      .replace(/^(\d\d)-03 /gm, 'Mar-$1 ');
  const [asBytes] = read([dstat(ROWS)]).traces;

  test('writes disk and network in bits, unless it was told otherwise', () => {
    const [trace] = read([dool('')]).traces;
    for (const name of ['disk', 'network'])
      expect(values(trace, name)).toEqual(values(asBytes, name).map((kib) => kib / 8));
    expect(values(trace, 'memory')).toEqual(values(asBytes, 'memory'));
    expect(read([dool('--bytes')]).traces).toEqual([asBytes]);
  });

  test('appends a run without a banner', () => {
    const appended = dool('--bytes').replace(/^.*/, '"Host:","db1"');
    expect(read([dool(''), appended]).traces[1].columns).toEqual(asBytes.columns);
  });
});
