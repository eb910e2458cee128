import fc from 'fast-check';
import Papa from 'papaparse';
import { parseConfigurations } from '../../shared/formats/configurations';
import { writeCsv } from '../../shared/formats/csv/write';
import { parseTable } from '../../shared/formats/table';
import { samplesCsv } from '../../shared/formats/tables/samples-csv';
import { Space } from '../../shared/space/space';

const awkward = fc.oneof(
  fc.string({ unit: fc.constantFrom(...'=+-@\'",;|#\t\r\n a1.é'), maxLength: 6 }),
  fc.constantFrom('1.10', '007', '1,5', '4k', 'n/a', 'Total', 'TRUE', '---', '=cmd|calc', '12:30', 'status'),
);

const problem = (dimensions, metrics = ['time']) =>
  ({
    space: { dimensions: dimensions.map((name) => ({ name })) },
    metrics: metrics.map((name) => ({ name })),
  }) as never;
const ok = (configuration, metrics, more = {}) =>
  ({
    configuration,
    purpose: 'explore',
    round: 0,
    status: 'ok',
    metrics,
    repeats: Object.fromEntries(Object.entries(metrics).map(([name, value]) => [name, [value]])),
    ...more,
  }) as never;

test('numbers keep every digit, and text is quoted only where it must be', () => {
  expect(
    writeCsv(
      ['a', 'b,c'],
      [
        [-0.1 - 0.2, 'say "hi"'],
        [undefined, true],
        [Number.NaN, '-O2'],
      ],
    ),
  ).toBe(`a,"b,c"\n-0.30000000000000004,"say ""hi"""\n,true\n,'-O2\n`);
});

test('no text becomes a live formula', () => {
  const property = fc.property(awkward, awkward, (name, text) => {
    const cells = Papa.parse<string[]>(writeCsv([name], [[text]]), { delimiter: ',', newline: '\n' }).data.flat();
    expect(cells.filter((cell) => /^\s*[=+\-@]/.test(cell) && !/^-\d+(\.\d+)?$/.test(cell))).toEqual([]);
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
});

describe('samples.csv', () => {
  test('reads back with the same text and numbers, whatever they are', () => {
    const row = fc.tuple(
      awkward,
      fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => value + 0),
    );
    const property = fc.property(
      fc.uniqueArray(row, { minLength: 1, maxLength: 5, selector: ([text]) => text }),
      (rows) => {
        const written = samplesCsv(
          problem(['flag']),
          rows.map(([flag, time]) => ok({ flag }, { time })),
        );
        const { samples } = parseTable(written, 'samples.csv');
        expect(samples.map(({ configuration, metrics }) => [String(configuration.flag), metrics.time])).toEqual(rows);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 150 });
  });

  test('reads back its metrics, repeats, statuses and inactive dimensions', () => {
    const none = { metrics: {}, repeats: {} };
    const samples = [
      ok(
        { round: 1, codec: 'none' },
        { p99: -2, tps: 5 },
        { repeats: { p99: [-3, -2, 7], tps: [5, 5, 6] }, deployedSeconds: 4.5 },
      ),
      ok({ round: 2, codec: 'zstd', level: 3 }, { p99: 1, tps: 2 }),
      ok({ round: 1, codec: 'zstd', level: 9 }, {}, { ...none, status: 'timeout', timeoutSeconds: 60 }),
      ok(
        { round: 2, codec: 'none' },
        {},
        { ...none, status: 'failed', failure: { message: '=host lost', isTransient: true } },
      ),
      ok({ round: 3, codec: 'none' }, {}, { ...none, status: 'infeasible' }),
    ];
    const table = parseTable(samplesCsv(problem(['round', 'codec', 'level'], ['p99', 'tps']), samples), 'samples.csv');
    expect(table.samples).toEqual(samples);
    expect(table.space.dimensions.map(({ when }) => when)).toEqual([undefined, undefined, 'codec == "zstd"']);
    expect(table.warnings).toEqual([]);
  });

  test('reads back a dimension whose condition names two others', () => {
    const configurations = [1, 2].flatMap((a) =>
      ['x', 'y"\n'].map((b) => (a === 2 && b !== 'x' ? { a, b, c: 5 } : { a, b })),
    );
    const { space } = parseTable(
      samplesCsv(
        problem(['a', 'b', 'c']),
        configurations.map((each) => ok(each, { time: 1 })),
      ),
      'samples.csv',
    );
    expect(new Space({ ...space, points: undefined }).list()).toEqual(space.points);
  });

  test('gives one sample for a configuration that was deployed again, and heeds an edited value', () => {
    const written = samplesCsv(problem(['x']), [
      ok({ x: 1 }, { time: 4 }),
      ok({ x: 1 }, { time: 6 }, { purpose: 'verify' }),
    ]);
    expect(parseTable(written, 'samples.csv').samples).toMatchObject([
      { metrics: { time: 5 }, repeats: { time: [4, 6] } },
    ]);
    expect(parseTable(written.replace('1,6,ok', '1,8,ok'), 'samples.csv').samples[0].repeats).toEqual({ time: [4, 8] });
  });
});

describe('configurations to predict', () => {
  const dimensions = [
    { name: 'memory_mb', kind: 'numbers', values: [1, 4] },
    { name: 'codec', kind: 'categories', values: ['-O2', 'zstd', 8, true] },
    { name: 'level', kind: 'numbers', values: [1], when: 'codec == "zstd"' },
  ] as const;
  const read = (text) => parseConfigurations(text, 'ask.csv', dimensions);

  test('come in order, with columns and values matched loosely and other columns ignored', () => {
    expect(read("Codec;note;Memory (MB);level\nZSTD;a;2,5;1\n\n'-O2;b;1;\n8,0;c;1;\nTRUE;d;1;\n")).toEqual([
      { line: 2, configuration: { memory_mb: 2.5, codec: 'zstd', level: 1 } },
      { line: 4, configuration: { memory_mb: 1, codec: '-O2' } },
      { line: 5, configuration: { memory_mb: 1, codec: 8 } },
      { line: 6, configuration: { memory_mb: 1, codec: true } },
    ]);
  });

  test('may be all words, in one column', () => {
    expect(
      parseConfigurations('codec\nzstd\ntrue\n', 'ask.csv', [dimensions[1]]).map(
        ({ configuration }) => configuration.codec,
      ),
    ).toEqual(['zstd', true]);
  });

  test.each([
    ['codec,memory\nzstd,1', 'needs a column named "memory_mb"'],
    ['codec,memory_mb\nzsdt,1', 'ask.csv:2: "zsdt" is not a value of codec. Did you mean "zstd"?'],
    ['codec,memory_mb\nzstd,1\nzstd,lots', 'ask.csv:3: "lots"'],
  ])('refusal %# names its cause', (text, message) => {
    expect(() => read(text)).toThrow(message);
  });
});
