import { parseTraces } from '../../../shared/formats/traces/parse';
import { dstat, nmon, ROWS, START, sadfD, sar } from './recordings';

const read = (text, selection?) => parseTraces(text, 'run.txt', selection);
const values = (trace, name) => [...trace.columns.find((column) => column.name === name).values];
const kinds = ({ warnings }) => warnings.map(({ kind }) => kind);
const CPU = ROWS.map(({ cpu }) => cpu);

describe('sar', () => {
  test('reads a 12-hour clock across midnight', () => {
    const time = (row) =>
      ['11:59:56 PM', '11:59:57 PM', '11:59:58 PM', '11:59:59 PM', '12:00:00 AM', '12:00:01 AM'][row + 1];
    expect([...read(sar(ROWS, time)).traces[0].t]).toEqual(ROWS.map((_, row) => START + row));
  });

  test('reads decimal commas', () => {
    expect(values(read(sar(ROWS).replace(/(\d)\.(\d\d)\b/g, '$1,$2')).traces[0], 'cpu')).toEqual(CPU);
  });

  test('reads --human, with its suffixes and the device last', () => {
    const [trace] = read(
      '10:00:00  rkB/s  wkB/s  %util DEV\n10:00:01  1.5M  512.0k  3.0% sda\n10:00:01  1.5M  0.0k  3.0% dm-0\n',
    ).traces;
    expect(values(trace, 'disk')).toEqual([2048]);
  });

  test('reports a restart, and a last line that was cut short', () => {
    const file = read(
      '09:00:00 CPU %user %idle\n09:10:00 all 5.0 95.0\n09:31:00 LINUX RESTART\t(2 CPU)\n09:40:00 CPU %user %idle\n09:50:00 all 7.0 93.0\n10:00:00 all 8\n',
    );
    expect(values(file.traces[0], 'cpu')).toEqual([5, 7]);
    expect(kinds(file)).toEqual(['restarts', 'rows-left-out', 'columns-used']);
  });

  test('gives each host of joined reports its own trace', () => {
    expect(read(sar(ROWS) + sar(ROWS).replace('db1', 'db2')).traces.map(({ name }) => name)).toEqual([
      'run/db1',
      'run/db2',
    ]);
  });

  test("offers the tool's own columns, and leaves ignored ones out of the totals", () => {
    const [chosen] = read(sar(ROWS), { columns: ['%idle', 'eth0.*'] }).traces;
    expect(chosen.columns.map(({ name, resource }) => [name, resource])).toEqual([
      ['%idle', undefined],
      ['eth0.rxkB/s', 'network'],
      ['eth0.txkB/s', 'network'],
    ]);
    expect(values(read(sar(ROWS), { ignore: ['eth0.*'] }).traces[0], 'network')).toEqual([0, 0, 0, 0, 0]);
  });

  test('says when there is no such column to ignore', () => {
    expect(read(sar(ROWS), { ignore: ['dsk'] }).warnings[0].message).toContain('Did you mean "disk"?');
  });
});

test('sadf -d reports a restart', () => {
  const file = read(`${sadfD(ROWS)}db1;-1;2031-03-15 00:10:00 UTC;LINUX-RESTART\t(2 CPU)\n`);
  expect(values(file.traces[0], 'cpu')).toEqual(CPU);
  expect(kinds(file)).toEqual(['restarts', 'columns-used']);
});

test('sadf -dh tells CPUs, disks and interfaces apart on one line', () => {
  const [trace] = read(
    '# hostname;interval;timestamp;CPU;%user[...];kbmemused;kbcached;DEV;rkB/s[...];IFACE;rxkB/s[...]\n' +
      'db1;1;1900000000;-1;30.00;0;20.00;1;40.00;2;9;sda;1.00;nvme0n1;2.00;lo;4.00;eth0;8.00\n',
  ).traces;
  expect(trace.columns.map(({ values }) => values[0])).toEqual([30, 2, 3, 12]);
});

test("a tool's CSV reads the same after a spreadsheet gave it quotes and thousands separators", () => {
  const saved = (text, from, to, locale) =>
    text
      .replace(
        new RegExp(`(?<=${from})[\\d.]+(?=${from}|\n)`, 'g'),
        (cell) => `"${Number(cell).toLocaleString(locale)}"`,
      )
      .replace(/"[^"]*"|[,;]/g, (part) => (part === from ? to : part));
  expect(read(saved(dstat(ROWS), ',', ',', 'en-US')).traces).toEqual(read(dstat(ROWS)).traces);
  expect(read(saved(dstat(ROWS), ',', ';', 'de-DE')).traces).toEqual(read(dstat(ROWS)).traces);
  expect(read(saved(sadfD(ROWS), ';', ';', 'de-DE')).traces).toEqual(read(sadfD(ROWS)).traces);
});

test('vmstat without a clock counts rows, and memory from its lowest', () => {
  const [trace] = read(
    ' r  b swpd free buff cache bi bo us sy\n1 0 0 900 10 90 1 1 5 5\n1 0 0 500 10 190 1 1 5 5\n',
  ).traces;
  expect([[...trace.t], values(trace, 'memory')]).toEqual([
    [0, 1],
    [0, 300],
  ]);
});

test('dstat started twice on one file gives two traces', () => {
  expect(read(dstat(ROWS) + dstat(ROWS.slice(0, 3))).traces.map(({ name, t }) => [name, t.length])).toEqual([
    ['run', 5],
    ['run_2', 3],
  ]);
});

test('nmon reads the same after `sort`, as its own notes advise', () => {
  expect(read(nmon(ROWS).split('\n').sort().join('\n')).traces).toEqual(read(nmon(ROWS)).traces);
});

describe('Prometheus JSON', () => {
  const answer = (result, resultType = 'matrix') => JSON.stringify({ status: 'success', data: { resultType, result } });
  const series = (metric, readings) => ({ metric, values: readings.map((value, at) => [100 + 2 * at, String(value)]) });

  test('names series by the labels that differ', () => {
    const [trace] = read(
      answer([series({ job: 'a', mode: 'user' }, [1, 'NaN']), series({ job: 'a', mode: 'idle' }, [2, '+Inf'])]),
    ).traces;
    expect(trace.columns.map(({ name, values }) => [name, [...values]])).toEqual([
      ['value{mode="user"}', [1, Number.NaN]],
      ['value{mode="idle"}', [2, Number.NaN]],
    ]);
  });

  test('turns a counter into its rate, unknown where it was reset', () => {
    const counts = [0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 1, 9];
    const file = read(answer([series({ __name__: 'cpu_seconds_total' }, counts)]));
    expect(values(file.traces[0], 'cpu_seconds_total')).toEqual([Number.NaN, ...Array(10).fill(1), Number.NaN, 4]);
    expect(kinds(file)).toContain('counters');
  });

  test.each([
    [answer([], 'vector'), 'single instant'],
    [answer([]), 'no numeric readings'],
    ['{"status":"error","errorType":"bad_data","error":"parse error"}', 'an error: parse error'],
    ['{"status":"success",\n"data":{"resultType":"matrix" "result":[', 'run.txt:2: this is not valid JSON'],
    ['{"rows": []}', 'neither from sadf -j nor from Prometheus'],
  ])('says why %s cannot be used', (text, message) => {
    expect(() => read(text)).toThrow(message);
  });
});
