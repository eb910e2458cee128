import fc from 'fast-check';
import { isInputError } from '../../shared/errors';
import { parseTable } from '../../shared/formats/table';
import { Space } from '../../shared/space/space';
import { SPREADSHEET_FORMS } from './spreadsheet-forms';

const read = (lines, metrics?) => parseTable(`${lines.flat().join('\n')}\n`, 'runs.csv', { metrics });
const said = ({ warnings }, kind) => warnings.find((warning) => warning.kind === kind)?.message;
const names = ({ space }) => space.dimensions.map(({ name }) => name);
const measured = ({ samples }) => samples.map(({ repeats }) => Object.values(repeats)[0]);
/** Nine rows: x in 1, 2, 4 by y in a, b, c. */
const grid = (row) => [1, 2, 4].flatMap((x, i) => ['a', 'b', 'c'].map((y, j) => row(x, y, 3 * i + j)));

test.each(['runs.csv', 'runs.json', 'runs.tsv', 'samples.csv'])('the name %s does not decide the format', (name) => {
  const results = [1, 2].map((n) => ({
    command: `sleep ${n}`,
    median: n,
    times: [n],
    exit_codes: [0],
    parameters: { n: `${n}` },
  }));
  for (const text of ['n,time\n1,1\n2,2\n', 'n\ttime\n1\t1\n2\t2\n', JSON.stringify({ results })])
    expect(measured(parseTable(text, name))).toEqual([[1], [2]]);
});

test('the last column is the metric, and rows that repeat a configuration are its repeats', () => {
  expect(
    read(['threads,codec,fast,throughput', '4,zstd,TRUE,30', '1,gzip,false,10', '4,zstd,true,50', '4.0,zstd,True,31']),
  ).toEqual({
    space: {
      dimensions: [
        { name: 'threads', kind: 'numbers', values: [1, 4] },
        { name: 'codec', kind: 'categories', values: ['gzip', 'zstd'] },
        { name: 'fast', kind: 'categories', values: [false, true] },
      ],
      constraints: [],
      points: [
        [1, 1, 1],
        [0, 0, 0],
      ],
    },
    metrics: [{ name: 'throughput', better: 'higher' }],
    samples: [
      {
        configuration: { threads: 4, codec: 'zstd', fast: true },
        purpose: 'explore',
        round: 0,
        status: 'ok',
        metrics: { throughput: 31 },
        repeats: { throughput: [30, 50, 31] },
      },
      {
        configuration: { threads: 1, codec: 'gzip', fast: false },
        purpose: 'explore',
        round: 0,
        status: 'ok',
        metrics: { throughput: 10 },
        repeats: { throughput: [10] },
      },
    ],
    warnings: [],
  });
});

describe.each(Object.entries(SPREADSHEET_FORMS))('saved with %s', (_, save) => {
  test('any table reads the same', () => {
    const amount = fc.integer({ min: -4e6, max: 4e6 }).map((quarters) => quarters / 4);
    const row = fc.tuple(fc.nat(20_000), fc.constantFrom('m4.large', 'größe', '大型', 'none'), amount);
    const property = fc.property(fc.array(row, { minLength: 2, maxLength: 8 }), (rows) => {
      const cells = [['memory', 'тип', 'time'], [1, 'tiny', 0.5], ...rows];
      const { space, samples } = parseTable(SPREADSHEET_FORMS.commas(cells), 'runs.csv');
      expect(parseTable(save(cells), 'runs.csv')).toMatchObject({ space, samples });
    });
    fc.assert(property, { seed: 1, numRuns: 12 });
  });
});

test('any text gives a table whose points are valid, or an InputError', () => {
  const cell = fc.constantFrom(
    '',
    '1',
    '2',
    '2,5',
    '"',
    'a',
    'A b',
    'n/a',
    'Total',
    '3 ms',
    '1 GB',
    'status',
    'ok',
    '__proto__',
    "'=",
    '#',
  );
  const property = fc.property(
    fc.array(fc.array(cell, { minLength: 3, maxLength: 3 }), { maxLength: 8 }),
    fc.constantFrom(',', ';'),
    (rows, delimiter) => {
      try {
        const { space, samples } = read(
          [['x', 'y', 'z'], ...rows].slice(rows.length % 2).map((row) => row.join(delimiter)),
        );
        expect(samples.map(({ configuration }) => new Space(space).pointOf(configuration))).toEqual(space.points);
      } catch (error) {
        if (!isInputError(error)) throw error;
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});

describe('metrics', () => {
  test('that are blank or not available are counted, with their lines', () => {
    const table = read(['x,time', '1,', '2,5', '3,#DIV/0!', '4,NaN']);
    expect(measured(table)).toEqual([[5]]);
    expect(said(table, 'blank-metrics')).toMatch(/3 rows.*lines 2, 4, 5/);
  });

  test('in several units are brought to the commonest', () => {
    expect(measured(read(['x,time', '1,1.1 s', '2,900 ms', '3,20ms']))).toEqual([[1100], [900], [20]]);
  });

  test('come with a warning when the last column looks like a setting', () => {
    expect(said(read(['time,y,x', grid((x, y, at) => `${at},${y},${x}`)]), 'metric-guessed')).toContain('"time"');
  });

  test('may be written as `time` prints them', () => {
    expect(measured(read(['x,time', '1,1m5.500s', '2,1:05.25', '3,1:00:05']))).toEqual([[65.5], [65.25], [3605]]);
  });

  test('are found before a status, when only they are blank where it failed', () => {
    const table = read(['x,wall_s,status,attempts', '1,5,ok,1', '2,,failed,3']);
    expect([names(table), table.metrics[0].name]).toEqual([['x'], 'wall_s']);
  });

  test('are found by name in any case, and names become ones that expressions can use', () => {
    const table = read(['P99 (ms),Memory (MB)', '5,512'], ['p99_ms']);
    expect([table.metrics[0].name, names(table)]).toEqual(['P99_ms', ['Memory_MB']]);
  });

  test('that were not asked for do not become dimensions', () => {
    const lines = ['x,y,latency,tps', grid((x, y, at) => `${x},${y},${at}.5,${100 + at}`)];
    expect(names(read(lines))).toEqual(['x', 'y']);
    expect(names(read(lines, ['latency']))).toEqual(['x', 'y']);
    expect(said(read(lines), 'column-left-out')).toContain('"latency"');
  });

  test('such as 1,234 come with a warning when nothing shows the decimal mark', () => {
    const table = read(['x;time', '1;1,234', '2;2,500']);
    expect(measured(table)).toEqual([[1.234], [2.5]]);
    expect(said(table, 'ambiguous-number')).toContain('"1,234" was read as 1.234');
  });

  test('of rows with a status other than ok may be blank', () => {
    expect(read(['x,time,status', '1,5,ok', '2,,Infeasible']).samples.map(({ status }) => status)).toEqual([
      'ok',
      'infeasible',
    ]);
  });
});

describe('dimensions', () => {
  test('of a random search are all kept', () => {
    expect(names(read(['rate,y,loss', grid((_, y, at) => `0.${at + 1},${y},${at}`)]))).toEqual(['rate', 'y']);
  });

  test('do not include row numbers, run numbers or notes', () => {
    const table = read([',x,run,time,notes', '0,8,1,5,', '1,8,2,7,noisy']);
    expect([names(table), measured(table)]).toEqual([['x'], [[5, 7]]]);
  });

  test('with a word that recurs like a setting are categories, with a warning', () => {
    const table = read(['x,y,time', grid((x, y) => `${x === 4 ? 'auto' : x},${y},1`)]);
    expect(table.space.dimensions[0]).toMatchObject({ kind: 'categories', values: [1, 2, 'auto'] });
    expect(said(table, 'mixed-column')).toContain('"auto"');
  });

  test('merge words that differ only in case, but not flags', () => {
    const { space, warnings } = read(['codec,flag,time', 'zstd,-O,1', 'zstd,-o,2', 'Zstd,-O,3']);
    expect(space.dimensions.map(({ values }: never) => values)).toEqual([['zstd'], ['-O', '-o']]);
    expect(warnings.map(({ kind }) => kind)).toEqual(['spellings-merged']);
  });

  test('are conditional where another column explains their blanks', () => {
    const { space, samples } = read(['x,y,level,time', grid((x, y) => `${x},${y},${y === 'a' ? '' : 3},1`)]);
    expect(space.dimensions[2].when).toBe('y == "b" || y == "c"');
    expect(samples[0].configuration).toEqual({ x: 1, y: 'a' });
  });

  test('with an unexplained blank lose that row, with a warning', () => {
    const table = read(['x,y,time', grid((x, y, at) => `${at === 4 ? '' : x},${y},1`)]);
    expect(table.samples).toHaveLength(8);
    expect(said(table, 'blank-dimensions')).toContain('line 6');
  });

  test('may have a value that looks like a summary', () => {
    expect(read(['aggregate,time', 'count,1', 'sum,2', 'max,3', 'Total,6']).samples).toHaveLength(3);
  });

  test('keep versions 1.1 and 1.10 apart, but not amounts 0.5 and 0.50', () => {
    const { space } = read(['go,ratio,time', '1.1,0.5,1', '1.10,0.50,2']);
    expect(space.dimensions.map(({ values }: never) => values)).toEqual([['1.1', '1.10'], [0.5]]);
  });

  test('are named by the header, and not by a title of as many cells', () => {
    expect(names(read(['Load test,by night', '', 'x,time', '1,5']))).toEqual(['x']);
  });
});

test.each([
  [
    ['x,y,time', grid((x, y, at) => `${at === 4 ? 'two' : x},${y},1`)],
    'runs.csv:6: "two" in column "x" is not a plain number',
  ],
  [['x,time', '1,5', '2,crashed', '3,6'], 'runs.csv:3: "crashed" in column "time"'],
  [['x,time', '1,5 s', '2,6 s', '3,6 MB'], '"6 MB" in column "time" is not a number of s'],
  [['x,time', '"two\nlines",5', 'b,6', 'c,0x10'], 'runs.csv:5: "0x10"'],
  [['x,time', '1,', '2,'], 'no complete row'],
  [['1,5', '2,6'], 'has no header'],
  [['x,x,time', '1,2,3'], '2 columns named "x"'],
  [['time', '5'], 'needs a column of settings'],
  [['a,b', 'x,y'], 'no column of numbers'],
  [[Array.from({ length: 202 }, (_, at) => `d${at}`).join(), Array(202).fill(1).join()], 'the limit is 200'],
  [['[{"x": 1}]'], "not hyperfine's JSON export"],
])('refusal %# names its cause', (lines, message) => {
  expect(() => read(lines)).toThrow(message);
});

test('an unknown metric gets a suggestion', () => {
  expect(() => read(['x,time', '1,2'], ['tmie'])).toThrow('Did you mean "time"?');
});

describe("hyperfine's exports", () => {
  const result = (command, level, times, code = 0) => ({
    command,
    mean: 9,
    median: times[1],
    user: 0.25,
    times,
    exit_codes: times.map(() => code),
    parameters: { level },
  });
  const json = (...results) => [JSON.stringify({ results })];

  test('in JSON give parameters, every run, and failures', () => {
    const table = read(json(result('xz -1', '1', [1, 2, 4]), result('xz -9', '9', [5, 6, 7], 1)));
    expect(table.samples).toMatchObject([
      { configuration: { level: 1 }, status: 'ok', metrics: { wall_s: 2 }, repeats: { wall_s: [1, 2, 4] } },
      { configuration: { level: 9 }, status: 'failed', metrics: {} },
    ]);
  });

  test('with several commands make the command a dimension', () => {
    const results = ['1', '9'].flatMap((level) =>
      ['xz', 'gzip'].map((tool) => result(`${tool} -${level} file1`, level, [1, 2, 3])),
    );
    expect(read(json(...results)).space.dimensions[0]).toMatchObject({
      name: 'command',
      values: ['gzip -{level} file1', 'xz -{level} file1'],
    });
  });

  test('in CSV give the median, or the statistic asked for', () => {
    const lines = [
      'command,mean,stddev,median,user,system,min,max,parameter_level',
      'xz -1,2,0.1,1.5,0.25,0,1,3,1',
      'xz -2,3,0.1,2.5,0.5,0,1,3,2',
    ];
    expect([names(read(lines)), measured(read(lines)), measured(read(lines, ['user']))]).toEqual([
      ['level'],
      [[1.5], [2.5]],
      [[0.25], [0.5]],
    ]);
  });
});
