import type { MissingColumns } from '../../shared/formats/configurations';
import { samplesCsv } from '../../shared/formats/tables/samples-csv';
import { samplesOfTable, type TableSamples } from '../../shared/loop/table-samples';
import { parseProblem } from '../../shared/study/file/parse';
import type { Sample } from '../../shared/study/sample';

const problem = parseProblem({
  space: { codec: ['gzip', 'xz'], level: [1, 5], threads: { values: [1, 2], when: "codec == 'xz'" } },
  budget: 5,
  metrics: { p99: { unit: 'ms' } },
});
const read = (text: string, options?: MissingColumns): TableSamples => samplesOfTable(text, 't.csv', problem, options);
const rowsOf = (text: string, options?: MissingColumns): unknown[] =>
  read(text, options).samples.map(({ configuration, status, metrics }) => [configuration, metrics.p99 ?? status]);

test('each row is a sample, whether or not it repeats another, failed or lies in the space', () => {
  expect(rowsOf('p99,Level,codec,threads\n4,1,GZIP,2\n5,1,gzip,\n,5,xz,2\n7,9,zstd,\n')).toEqual([
    [{ codec: 'gzip', level: 1 }, 4],
    [{ codec: 'gzip', level: 1 }, 5],
    [{ codec: 'xz', level: 5, threads: 2 }, 'failed'],
    [{ codec: 'zstd', level: 9 }, 7],
  ]);
});

test.each(['', '\n', 'codec,level,p99\n'])('%j has no samples', (text) => {
  expect(read(text).samples).toEqual([]);
});

test.each(['codec;level;p99 (s)\ngzip;1;1,5\n', 'codec,level,p99\ngzip,1,1.5 s\n', 'codec,level,p99\ngzip,1,1500\n'])(
  "%j is brought to the metric's unit",
  (text) => {
    expect(rowsOf(text)).toEqual([[{ codec: 'gzip', level: 1 }, 1500]]);
  },
);

test('a samples.csv reads back as the samples that it was written from', () => {
  const samples: Sample[] = [
    {
      configuration: { codec: 'gzip', level: 1 },
      purpose: 'control',
      round: 1,
      status: 'ok',
      metrics: { p99: 2 },
      repeats: { p99: [1, 2, 4] },
    },
    {
      configuration: { codec: 'xz', level: 5, threads: 1 },
      purpose: 'verify',
      round: 2,
      status: 'infeasible',
      metrics: {},
      repeats: {},
    },
  ];
  expect(read(samplesCsv(problem, samples)).samples).toEqual(samples);
});

test('a missing column takes its assumed value, and a varying one that the study lacks is pointed out', () => {
  const text = 'codec,disk,p99\ngzip,ssd,4\ngzip,hdd,9\n';
  expect(rowsOf(text, { assume: { level: 5 } })[0]).toEqual([{ codec: 'gzip', level: 5 }, 4]);
  expect(read(text, { assume: { level: 5 } }).warnings[0].message).toContain('the column "disk" varies');
});

test.each([
  ['codec,p99\ngzip,4\n', /t.csv needs a column named "level". It has: "codec"/],
  ['codec,level,p95\ngzip,1,4\n', /t.csv has no metric "p99"/],
  ['codec,level,p99\ngzip,1,4\ngzip,5,fast\n', /t.csv:3: "fast"/],
  ['codec,level,p99\ngzip,1,4 MB\n', /t.csv:2: "4 MB" in column "p99" is not a number of ms/],
  ['codec,level,p99,p99\ngzip,1,4,5\n', /two columns named "p99"/],
])('%j is refused', (text, message) => {
  expect(() => read(text)).toThrow(message);
});
