import fc from 'fast-check';
import { isInputError } from '../../../shared/errors';
import { parseTraces, TRACE_FORMATS } from '../../../shared/formats/traces/parse';
import * as write from './recordings';
import { ROWS, START } from './recordings';

const ALL = ['cpu', 'memory', 'disk', 'network'];

/** `blindAtFirst`: the tool's first line gives rates since boot, which must come out as missing. */
const CASES = [
  { title: 'sar', format: 'sar', writer: write.sar },
  { title: 'sadf -d', format: 'sadf -d', writer: write.sadfD },
  { title: 'sadf -dh', format: 'sadf -d', writer: write.sadfDh },
  { title: 'sadf -j', format: 'sadf -j', writer: write.sadfJ },
  { title: 'vmstat', format: 'vmstat', writer: write.vmstat, resources: ALL.slice(0, 3), blindAtFirst: true },
  { title: 'dstat', format: 'dstat', writer: write.dstat, blindAtFirst: true },
  { title: 'nmon', format: 'nmon', writer: write.nmon },
  { title: 'Prometheus', format: 'Prometheus JSON', writer: write.prometheus },
  { title: 'wide CSV', format: 'CSV', writer: write.wideCsv },
  { title: 'JSON Lines', format: 'JSON Lines', writer: write.jsonLines },
  { title: 'long CSV', format: 'CSV', writer: write.longCsv },
];

const anyRow = fc.record({
  cpu: fc.integer({ min: 4, max: 400 }).map((quarters) => quarters / 4),
  memory: fc.nat(90_000).map((mib) => mib * 1024),
  disk: fc.nat(1e6),
  network: fc.nat(1e6),
});

const plain = ({ t, columns }) => ({
  t: [...t],
  columns: columns.map(({ name, resource, values }) => [name, resource, [...values]]),
});

test('every format has a case', () => {
  expect(new Set(CASES.map(({ format }) => format))).toEqual(new Set(TRACE_FORMATS.map(({ name }) => name)));
});

describe.each(CASES)('$title', ({ format, writer, resources = ALL, blindAtFirst }) => {
  const read = (text, selection?) => parseTraces(text, 'logs/run.dat', selection);
  const expected = (rows) => ({
    t: rows.map((_, at) => START + at),
    columns: resources.map((name) => [
      name,
      name,
      rows.map((row, at) => (blindAtFirst && at === 0 && name !== 'memory' ? Number.NaN : row[name])),
    ]),
  });

  test('is told by its content, and the columns used are reported', () => {
    const { traces, warnings } = read(writer(ROWS));
    expect(traces.map(({ name }) => name)).toEqual(['run']);
    expect(warnings).toEqual([
      { kind: 'columns-used', message: expect.stringContaining(`Read as ${format}, using cpu`) },
    ]);
  });

  test('gives back any recording, across midnight, tagged by resource', () => {
    const property = fc.property(fc.array(anyRow, { minLength: 2, maxLength: 12 }), (rows) => {
      expect(read(writer(rows)).traces.map(plain)).toEqual([expected(rows)]);
    });
    fc.assert(property, { seed: 1, numRuns: 15 });
  });

  test.each([
    ['CRLF', '\r\n'],
    ['CR', '\r'],
  ])('reads the same with %s line ends', (_, end) => {
    expect(plain(read(writer(ROWS).replaceAll('\n', end)).traces[0])).toEqual(expected(ROWS));
  });

  test('lets columns be chosen and ignored', () => {
    const names = (selection) => read(writer(ROWS), selection).traces[0].columns.map(({ name }) => name);
    expect(names({ columns: ['Disk', 'CPU'] })).toEqual(['disk', 'cpu']);
    expect(names({ ignore: ['memory'] })).toEqual(resources.filter((name) => name !== 'memory'));
    expect(() => names({ columns: ['memroy'] })).toThrow('Did you mean "memory"?');
  });

  test('when damaged anywhere, gives a sound trace or an InputError', () => {
    const text = writer(ROWS);
    const filler = fc.constantFrom('', '\n', '"', ',', ';', ' ', '-', '9', 'x', '{', ':');
    const property = fc.property(fc.nat(text.length), fc.nat(300), filler, (at, length, inserted) => {
      let traces;
      try {
        ({ traces } = read(text.slice(0, at) + inserted + text.slice(at + length)));
      } catch (error) {
        if (isInputError(error)) return;
        throw error;
      }
      for (const { t, columns } of traces) {
        expect(t.every((time, row) => Number.isFinite(time) && (row === 0 || time >= t[row - 1]))).toBe(true);
        expect(columns.every(({ values }) => values.length === t.length)).toBe(true);
      }
    });
    fc.assert(property, { seed: 2, numRuns: 60 });
  });
});
