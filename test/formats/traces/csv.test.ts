import fc from 'fast-check';
import { parseTraces } from '../../../shared/formats/traces/parse';
import { resourceOf } from '../../../shared/formats/traces/readings';
import { SPREADSHEET_FORMS } from '../spreadsheet-forms';

const read = (...lines) => parseTraces(`${lines.flat().join('\n')}\n`, 'run.csv');
const plain = ({ t, columns }) => ({
  t: [...t],
  ...Object.fromEntries(columns.map(({ name, values }) => [name, [...values]])),
});
const only = (...lines) => {
  const { traces } = read(...lines);
  expect(traces).toHaveLength(1);
  return plain(traces[0]);
};
const said = ({ warnings }, kind) => warnings.find((warning) => warning.kind === kind)?.message;
const utc = (text) => Date.parse(`${text}Z`) / 1000;
const range = (count) => [...Array(count).keys()];

test.each(Object.entries(SPREADSHEET_FORMS))('a trace saved with %s reads the same', (_, save) => {
  const text = save([
    ['t', 'cpu', 'größe'],
    [0, 1.5, 412784],
    [0.5, 20, 1024.25],
    [1, -3, 7],
  ]);
  expect(only(text)).toEqual({ t: [0, 0.5, 1], cpu: [1.5, 20, -3], größe: [412784, 1024.25, 7] });
});

describe('time', () => {
  const AT = utc('2031-03-14T13:05:00');

  test.each([
    ['epoch seconds', `${AT}`, `${AT + 30}`],
    ['epoch milliseconds', `${AT}000`, `${AT + 30}000`],
    ['epoch nanoseconds', `${AT}000000000`, `${AT + 30}000000000`],
    ['ISO 8601', '2031-03-14T13:05:00Z', '2031-03-14T13:05:30.000Z'],
    ['offsets', '2031-03-14T15:05:00+02:00', '2031-03-14 07:35:30 -0530'],
    ['the day first', '14/03/2031 13:05:00', '14/03/2031 13:05:30'],
    ['the month first and a 12-hour clock', '3/14/31 1:05 PM', '3/14/31 1:05:30 pm'],
    ['digits alone', '20310314T130500Z', '20310314130530'],
    ['dots', '14.03.2031 13:05:00', '14.03.2031 13:05:30'],
    ['month names', '"Mar 14, 2031 13:05:00"', 'Fri 14 March 2031 13:05:30 UTC'],
    ['the output of date', 'Fri Mar 14 13:05:00 UTC 2031', 'Fri Mar 14 13:05:30 UTC 2031'],
    ["a spreadsheet's serial days", (25569 + AT / 86400).toFixed(8), (25569 + (AT + 30) / 86400).toFixed(8)],
  ])('may be in %s', (_, first, second) => {
    expect(only('time,cpu', `${first},1`, `${second},2`)).toEqual({ t: [AT, AT + 30], cpu: [1, 2] });
  });

  test('may be split into a date and a time of day', () => {
    expect(only('Datum,Uhrzeit,cpu', '14.03.2031,13:05:00,1', '14.03.2031,13:05:30,2').t).toEqual([AT, AT + 30]);
  });

  test('of day goes on past midnight, and a small step back is only disorder', () => {
    expect(only('time,cpu', '23:59:58,1', '00:00:00,3', '23:59:59,2', '00:00:01,4')).toEqual({
      t: [86398, 86399, 86400, 86401],
      cpu: [1, 2, 3, 4],
    });
  });

  test('in an unknown form gives way to row numbers, with a warning', () => {
    expect(said(read('time,cpu', 'dawn,1', 'noon,2'), 'unknown-clock')).toContain('"dawn"');
  });

  test('takes its unit from its name', () => {
    expect(only('time (ms),cpu', '0,1', '250,2').t).toEqual([0, 0.25]);
  });

  test('is the row number when there is no clock, or no header', () => {
    expect(only('cpu,mem', '5,6', '7,8')).toEqual({ t: [0, 1], cpu: [5, 7], mem: [6, 8] });
    expect(only('5,6', '7,8')).toEqual({ t: [0, 1], column1: [5, 7], column2: [6, 8] });
    expect(only('cpu', '5,5', '7,25')).toEqual({ t: [0, 1], cpu: [5.5, 7.25] });
    expect(only('cpu', '5.5', '7')).toEqual({ t: [0, 1], cpu: [5.5, 7] });
  });

  test('that could be day first or month first is read the closer way, with a warning', () => {
    const file = read('time,cpu', '01/02/2031 23:59:59,1', '02/02/2031 00:00:00,2');
    expect(file.traces[0].t[1]).toBe(utc('2031-02-02T00:00:00'));
    expect(said(file, 'ambiguous-date')).toContain('day-first');
  });

  test('keeps its gaps, and a row without one is counted', () => {
    const file = read('t,cpu', '0,1', 'soon,2', '1,3', '31,4');
    expect(plain(file.traces[0])).toEqual({ t: [0, 1, 31], cpu: [1, 3, 4] });
    expect(said(file, 'rows-left-out')).toContain('line 3');
  });

  test('that starts again begins a new trace', () => {
    const run = range(12).map((t) => `${t},${t % 3}`);
    expect(read('t,cpu', run, 't,cpu', run).traces.map(({ t }) => [...t])).toEqual([range(12), range(12)]);
  });

  test('that lost its seconds is spread evenly', () => {
    expect(only('time,cpu', '10:00,1', '10:00,2', '10:01,3', '10:01,4').t).toEqual([36000, 36030, 36060, 36090]);
  });

  test('puts rows in any order back in order', () => {
    const property = fc.property(fc.shuffledSubarray(range(40), { minLength: 40 }), (order) => {
      expect(
        only(
          't,cpu',
          order.map((t) => `${t},${(t * 7) % 11}`),
        ),
      ).toEqual({ t: range(40), cpu: range(40).map((t) => (t * 7) % 11) });
    });
    fc.assert(property, { seed: 1, numRuns: 30 });
  });
});

describe('readings', () => {
  test('never include a label, other text, a second clock or a row index', () => {
    expect(only(',timestamp,elapsed,cpu,label,note', '0,1900000000,0,5,1,a', '1,1900000002,2,3,2,b')).toEqual({
      t: [1900000000, 1900000002],
      cpu: [5, 3],
    });
  });

  test('with units are brought to one unit', () => {
    expect(only('t,mem,wait,cpu,rate', '0,512 KiB,250 ms,5%,900', '1,1.5 MiB,2 s,7.5 %,1.2 K')).toEqual({
      t: [0, 1],
      mem: [524288, 1572864],
      wait: [0.25, 2],
      cpu: [5, 7.5],
      rate: [900, 1200],
    });
  });

  test('are missing where blank, not available or -1, unless others are negative too', () => {
    const { a, b } = only('t,a,b', '0,,-1', '1,-1,-2', '2,N/A,3', '3,4,4');
    expect([a, b]).toEqual([
      [Number.NaN, Number.NaN, Number.NaN, 4],
      [-1, -2, 3, 4],
    ]);
  });

  test('with a stray word stay numbers, and the line is named', () => {
    const file = read('t,cpu', '0,1', '1,oops', '2,3');
    expect(plain(file.traces[0]).cpu).toEqual([1, Number.NaN, 3]);
    expect(said(file, 'stray-text')).toMatch(/"oops".*line 3/);
  });

  test('keep both of two columns with one name', () => {
    expect(only('t,cpu,cpu', '0,1,2')).toEqual({ t: [0], cpu: [1], cpu_2: [2] });
  });

  test('leave out the averages at the foot', () => {
    expect(only('cpu,mem', '5,1', '3,2', 'Average:,1.5')).toEqual({ t: [0, 1], cpu: [5, 3], mem: [1, 2] });
  });

  test.each([
    ['CPU %', 'cpu'],
    ['cpu_idle', undefined],
    ['MemAvailable', undefined],
    ['process_resident_memory_bytes', 'memory'],
    ['Busy Iowait', 'disk'],
    ['rx_bytes', 'network'],
    ['node_cpu{mode="idle"}', undefined],
    ['latency{job="cpu"}', undefined],
  ])('named %s are tagged %s', (name, resource) => {
    expect(resourceOf(name)).toBe(resource);
  });
});

describe('a long sheet', () => {
  test('joins series that are read at different instants', () => {
    const rows = [0, 10, 20].flatMap((t) => [`${t},cpu,${t + 1}`, `${t + 3},mem,${t + 2}`]);
    expect(only('time,metric,value', rows)).toEqual({ t: [0, 10, 20], cpu: [1, 11, 21], mem: [2, 12, 22] });
  });

  test('keeps the rows of a series that starts before the others', () => {
    const { t, b } = only('time,metric,value', '2,a,1', '3,a,1', '4,a,1', '0,b,7', '1,b,8');
    expect([t, b.slice(0, 3)]).toEqual([range(5), [7, 8, Number.NaN]]);
  });

  test('counts the readings that a later one at the same time displaced', () => {
    expect(said(read('t,series,value', '0,a,1', '0,a,2', '1,a,3'), 'shared-times')).toContain('1 reading');
  });

  test('with one series is named after it, even with a separator at the end of each line', () => {
    expect(only('t;series;value;', '0;cpu;5;', '1;cpu;3;')).toEqual({ t: [0, 1], cpu: [5, 3] });
  });

  test('gives each device its columns', () => {
    expect(only('t,disk,read,write', '0,sda,1,2', '0,sdb,3,4', '1,sda,5,6', '1,sdb,7,8')).toEqual({
      t: [0, 1],
      'sda.read': [1, 5],
      'sdb.read': [3, 7],
      'sda.write': [2, 6],
      'sdb.write': [4, 8],
    });
  });

  test('gives each host its trace', () => {
    const { traces } = read('t,host,cpu', '0,a,1', '0,b,2', '1,a,3', '1,b,4');
    expect(traces.map((trace) => [trace.name, plain(trace).cpu])).toEqual([
      ['run/a', [1, 3]],
      ['run/b', [2, 4]],
    ]);
  });

  test('with too many series is refused', () => {
    expect(() =>
      read(
        't,series,value',
        range(10_001).map((at) => `0,s${at},1`),
      ),
    ).toThrow('more than 10000 series');
  });
});

test.each([
  [[''], 'run.csv is empty'],
  [['t,cpu'], 'a header, but no rows'],
  [['t,label', '0,a', '1,b'], 'no numeric readings'],
  [['t,cpu', '0,1', '1,2', '2,3,5'], 'run.csv:4: this row has 3 cells'],
  [['t,cpu', '0,1', '1,2', '2,"3', '3,4'], 'run.csv:4: a quoted cell is not closed'],
  [
    [
      range(10_001)
        .map((at) => `c${at}`)
        .join(),
    ],
    'the limit is 10000',
  ],
])('refusal %# names its cause', (lines, message) => {
  expect(() => read(lines)).toThrow(message);
});
