import { accountOf, directionWarnings } from '../../cli/files/table-account';
import { parseConfigurations } from '../../shared/formats/configurations';
import { decodeData, decodeText } from '../../shared/formats/decode';
import { parseTable, type Table } from '../../shared/formats/table';
import type { TableOptions } from '../../shared/formats/tables/layout';
import { convert } from '../../shared/text/units';

type Lines = readonly (string | readonly string[])[];

const read = (lines: Lines, options?: TableOptions): Table =>
  parseTable(`${lines.flat().join('\n')}\n`, 'runs.csv', options);
const said = ({ warnings }: Table, kind: string): string =>
  warnings.flatMap((warning) => (warning.kind === kind ? warning.message : [])).join('\n');
const names = ({ space }: Table): string[] => space.dimensions.map(({ name }) => name);
/** Nine rows: x in 1, 2, 4 by y in a, b, c. */
const grid = (row: (x: number, y: string, at: number) => string): string[] =>
  [1, 2, 4].flatMap((x, i) => ['a', 'b', 'c'].map((y, j) => row(x, y, 3 * i + j)));

function best({ metrics: [{ name, better }], samples }: Table): unknown[] {
  const sign = better === 'lower' ? 1 : -1;
  const [first] = samples
    .filter(({ status }) => status === 'ok')
    .sort((left, right) => sign * (left.metrics[name] - right.metrics[name]));
  return [first.metrics[name], first.configuration];
}

describe("Optuna's trials", () => {
  const trials = [
    [90, 8, 1, 'COMPLETE'],
    [47, 8, 2, 'COMPLETE'],
    [2.5, 24, 1, 'PRUNED'],
    [52, 24, 2, 'COMPLETE'],
    [null, 24, 4, 'FAIL'],
    [null, null, null, 'RUNNING'],
  ] as const;
  const csv = [
    'number,value,datetime_start,duration,params_batch,params_workers,user_attrs_rss,state',
    trials.map(([value, batch, workers, state], at) =>
      [at, value, `2031-03-14 09:0${at}:00.5`, `0 days 00:00:0${at}.25`, batch, workers, 70 + at, state].join(),
    ),
  ];
  const jsonLines = trials.map(([value, batch, workers, state], number) =>
    JSON.stringify({ number, value, params: { batch, workers }, state }),
  );

  test.each([
    ['CSV', csv],
    ['JSON Lines', jsonLines],
  ])('in %s have only parameters as dimensions, and no pruned trial as the best', (_, lines) => {
    const table = read(lines);
    expect(best(table)).toEqual([47, { batch: 8, workers: 2 }]);
    expect(table.samples.map(({ status }) => status)).toEqual(['ok', 'ok', 'ok', 'failed']);
    expect(said(table, 'rows-left-out')).toContain('2 rows of pruned or unfinished runs');
  });

  test('are accounted for in one block, and the direction of "value" is asked for', () => {
    const table = read(csv);
    expect(accountOf('trials.csv', table).split('\n  ')).toEqual([
      'Read trials.csv: 4 configurations, of which 1 did not run.',
      'Dimensions: batch (8 to 24); workers (1 to 4).',
      'Metric: value (lower is better).',
      expect.stringContaining('lines 4, 7'),
      expect.stringContaining('Left out "number", "datetime_start"'),
      expect.stringContaining('Left out "duration", "user_attrs_rss"'),
    ]);
    expect(directionWarnings(table.metrics)[0].message).toContain('--better value=higher');
  });

  test('may have several objectives, or be modelled by an attribute', () => {
    const { metrics } = read(['number,values_0,values_1,params_x,state', '0,5,6,1,COMPLETE', '1,4,7,2,COMPLETE']);
    expect(metrics.map(({ name }) => name)).toEqual(['values_0', 'values_1']);
    expect(names(read(csv, { metrics: ['user_attrs_rss'] }))).toEqual(['batch', 'workers']);
  });

  test('are not seen in a table that only has a column called params_m', () => {
    expect(names(read(['params_m,y,time', grid((x, y, at) => `${x},${y},${at}`)]))).toEqual(['params_m', 'y']);
  });
});

describe('units', () => {
  const jmh = (unit: string): Lines => [
    '"Benchmark","Mode","Threads","Samples","Score","Score Error (99.9%)","Unit","Param: size"',
    grid((x, y, at) => `"sort.${y}","any",1,5,${20 + at},0.${at + 1},"${unit}",${x}`),
  ];

  test("say which way JMH's score is better", () => {
    expect(best(read(jmh('ms/op')))).toEqual([20, { Benchmark: 'sort.a', size: 1 }]);
    expect(best(read(jmh('ops/s')))).toEqual([28, { Benchmark: 'sort.c', size: 4 }]);
    const reversed = jmh('ms/op')
      .flat()
      .map((line) => line.split(',').reverse().join());
    expect(best(read(reversed))).toEqual([20, { Benchmark: 'sort.a', size: 1 }]);
    expect(directionWarnings(read(jmh('ms/op')).metrics)).toEqual([]);
  });

  test.each([
    ['a column of their own', ['x,time,unit', '1,1.6,ms', '2,200,us', '3,1,ms']],
    ['a column named after the metric', ['x,time_unit,time', '1,ms,1.6', '2,us,200', '3,ms,1']],
    ['the cells', ['x,time', '1,1.6 ms', '2,200us', '3,1ms']],
    ['a row below the header', ['x,time', ',ms', '1,1.6', '2,0.2', '3,1']],
  ])('in %s are kept with the metric', (_, lines) => {
    const table = read(lines);
    expect([best(table), table.metrics]).toEqual([[0.2, { x: 2 }], [{ name: 'time', better: 'lower', unit: 'ms' }]]);
  });

  test('that follow a setting are its own', () => {
    const { space, metrics } = read(['size,unit,time', '512,KiB,5', '1,MiB,6', '2,MiB,7']);
    expect([space.dimensions, metrics[0].unit]).toEqual([
      [{ name: 'size', kind: 'numbers', unit: 'MiB', values: [0.5, 1, 2] }],
      undefined,
    ]);
  });

  test('that measure different things are refused', () => {
    expect(() => read(['x,score,unit', '1,5,us/op', '2,6,us/op', '3,7,ops/s'])).toThrow('it is in ops/s');
    expect([convert(1.92, 's', 'ms'), convert(2, 'm', 's'), convert(1, 's', 'MB')]).toEqual([1920, 120, undefined]);
  });

  test.each([
    ['cpu', ['250m', '500m', '750m', '1', '2'], [0.25, 0.5, 0.75, 1, 2]],
    ['cpu', ['250m', '500m'], [0.25, 0.5]],
    ['memory', ['256Mi', '512Mi', '1Gi'], [256, 512, 1024]],
    ['window', ['30s', '45s', '2m'], [30, 45, 120]],
    ['model', ['125m', '350m', '7b'], ['125m', '350m', '7b']],
    ['heap', ['256m', '512m'], ['256m', '512m']],
    ['heap', ['256m', '512m', '1G'], ['1G', '256m', '512m']],
  ])('of %s in %j give %j', (name, cells, values) => {
    expect(read([`${name},time`, cells.map((cell) => `${cell},1`)]).space.dimensions[0]).toMatchObject({ values });
  });

  test("of configurations to predict are brought to the dimension's", () => {
    const { dimensions } = read(['memory,time', '256Mi,1', '512Mi,2']).space;
    const rows = parseConfigurations('memory\n1Gi\n2Gi\n300\n', 'ask.csv', dimensions);
    expect(rows.map(({ configuration }) => configuration.memory)).toEqual([1024, 2048, 300]);
  });
});

describe('several results', () => {
  /** Eight of a larger space's points, so that no grid shows which columns are settings. */
  const scattered = (header: string): Lines => [
    `x,y,${header}`,
    ['1,a', '1,b', '2,a', '2,d', '4,c', '4,d', '8,a', '8,c'].map((key, at) => `${key},${at}.5,${90 - at},${70 + at}`),
  ];

  test('that are named as results are no dimensions', () => {
    const table = read(scattered('p99_ms,peak_rss,tps'));
    expect(names(table)).toEqual(['x', 'y']);
    expect(said(table, 'column-left-out')).toMatch(/"p99_ms", "peak_rss".*--dimensions/);
  });

  test('that are not are asked about, and either option settles it', () => {
    const lines = scattered('wobble,flux,tps');
    expect(said(read(lines), 'dimension-guessed')).toMatch(/"wobble", "flux".*--ignore.*--dimensions/);
    for (const options of [{ dimensions: ['x', 'Y'] }, { ignore: ['wob*', 'flux'] }]) {
      const table = read(lines, options);
      expect([names(table), said(table, 'dimension-guessed')]).toEqual([['x', 'y'], '']);
    }
    expect(() => read(lines, { ignore: ['flax'] })).toThrow('Did you mean "flux"?');
  });

  test('do not include a setting that is named like one, when it is crossed with the rest or asked for', () => {
    expect(names(read(['y,duration,tps', grid((x, y, at) => `${y},${x},${at}`)]))).toEqual(['y', 'duration']);
    expect(names(read(scattered('p99_ms,rss,tps'), { dimensions: ['x', 'rss'] }))).toEqual(['x', 'rss']);
  });

  test('give a mean, and not its spread, as the metric', () => {
    const table = read(['x,y,mean,stddev,max', grid((x, y, at) => `${x},${y},${at}.5,0.${at + 1},1${at}`)]);
    expect([names(table), table.metrics[0].name]).toEqual([['x', 'y'], 'mean']);
  });

  test('in one column are refused until one is chosen', () => {
    const lines = ['x,metric,value', '1,tps,50', '1,p99,7', '2,tps,90', '2,p99,8'];
    expect(() => read(lines)).toThrow('"tps", "p99". Choose one with --metric');
    expect(best(read(lines, { metrics: ['tps'] }))).toMatchObject([90, { x: 2 }]);
  });

  test('in a matrix are pointed out', () => {
    expect(said(read(['threads,64,128', '1,5,6', '2,3,4']), 'metric-guessed')).toContain('matrix');
  });
});

test.each([
  ['exit_code', '0', '137'],
  ['status', 'ok', 'OOM'],
])('a run whose %s is not %s is never the best', (name, good, bad) => {
  expect(best(read([`x,${name},time`, `1,${good},5`, `2,${bad},0.1`, `3,${good},4`]))).toEqual([4, { x: 3 }]);
});

test('a column called state may be a setting', () => {
  expect(names(read(['state,time', 'warm,1', 'cold,2']))).toEqual(['state']);
});

test('the blanks of failed rows do not make a metric look like a setting', () => {
  const rows = grid((x, y, at) => `${at}0,${y}${x},${at % 3 ? ',failed' : `${at}.5,ok`}`);
  expect(read(['pool,mode,throughput,status', rows]).warnings).toEqual([]);
});

test.each([
  ['as CSV', ['x,y,level,time', grid((x, y, at) => `${x},${y},${y === 'a' ? '<NA>' : x + 1},${at}`)]],
  ['printed', ['   x y level time', grid((x, y, at) => `${at + 1}  ${x} ${y} ${y === 'a' ? '<NA>' : x + 1} ${at}`)]],
  [
    'quoted',
    ['"x" "y" "level" "time"', grid((x, y, at) => `"${at + 1}" ${x} "${y}" ${y === 'a' ? 'NA' : x + 1} ${at}`)],
  ],
])("R's table %s has a numeric, conditional dimension", (_, lines) => {
  expect(read(lines).space.dimensions).toEqual([
    { name: 'x', kind: 'numbers', values: [1, 2, 4] },
    { name: 'y', kind: 'categories', values: ['a', 'b', 'c'] },
    { name: 'level', kind: 'numbers', values: [2, 3, 5], when: 'y == "b" || y == "c"' },
  ]);
});

test.each([
  ['brotli.', 'brotli', true],
  ['lz4.', 'lz4', true],
  ['m4.large', 'r4.large', false],
])('one %s among many of %s is pointed out: %s', (rare, common, isSaid) => {
  const table = read(['x,codec,time', grid((x, _, at) => `${x},${at === 4 ? rare : common},${at}`)]);
  expect(said(table, 'likely-slip').includes(`If "${common}" was meant`)).toBe(isSaid);
});

test('names that differ only in punctuation stay apart', () => {
  const table = read(['C++,C,time', '1,2,3']);
  expect([table.samples[0].configuration, said(table, 'renamed')]).toEqual([
    { C_: 1, C: 2 },
    expect.stringContaining('"C++" is called C_'),
  ]);
});

test('JSON Lines has a column for each key, whatever their order', () => {
  const lines = [
    '{"params": {"n": 1}, "metric": "time", "value": 3}',
    '',
    '{"value": 2, "metric": "time", "params": {"n": 2}}',
  ];
  expect(best(read(lines))).toEqual([2, { n: 2 }]);
  expect(said(read([...lines, '{"params": {"n": 3}, "metric": "time", "value": NaN}']), 'blank-metrics')).toContain(
    'line 4',
  );
  expect(() => read([...lines, '{"value": 1, "par'])).toThrow('runs.csv:4: this line is not a JSON object');
});

test.each([
  [['<?xml version="1.0"?>', '<runs><run n="1">5</run></runs>'], 'is XML'],
  [['goos: linux', 'BenchmarkSort-8   1000   1234 ns/op'], "is Go's benchmark output"],
  [['[{"x": 1, "time": 2}]'], "jq -c '.[]'"],
  [['x y time', '1 a 5', '2 b 6', '3 7', '4 8', '5 c 9', '6 d 9'], 'runs.csv:4: this row and many others'],
])('%j is refused, with what it is', (lines, message) => {
  expect(() => read(lines)).toThrow(message);
});

describe('an encoding that may be wrong is named', () => {
  const latin1 = (text: string): Buffer => Buffer.from(text, 'latin1');

  test.each([
    ['Windows-1251', latin1('n,\xf6\xe5\xed\xe0\n1,2\n'), /as Windows-1252, so line 1 has "n,öåíà"/],
    [
      'UTF-8 with a bad byte',
      Buffer.concat([Buffer.from('n,größe\n1,a'), latin1('\xff\n')]),
      /as (Windows-1252|UTF-8)/,
    ],
    ['Windows-1252 that begins like a bitmap', latin1('BMI,n\n1,caf\xe9\n'), /as UTF-8, which.*line 2/],
  ])('for %s', (_, bytes, message) => {
    expect(decodeData(bytes, 'runs.csv').warnings[0].message).toMatch(message);
  });

  test('but not for UTF-8, even with a replacement character of its own', () => {
    expect(decodeData(Buffer.from('größe,\ufffd\n1,2\n'), 'runs.csv').warnings).toEqual([]);
  });

  test('and a study that would lose a character is refused', () => {
    expect(() => decodeText(latin1('BMI: caf\xe9\n'), 'study.yaml')).toThrow('save the file as UTF-8');
  });
});
