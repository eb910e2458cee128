import { jsonValuesIn } from '../../shared/deployment/json-values';
import { lastMatch, readMetrics, writtenMetrics } from '../../shared/deployment/metrics';
import { Secrets } from '../../shared/deployment/secrets';
import { parseStudy } from '../../shared/study/file/parse';
import type { Metric } from '../../shared/study/study';

const secrets = new Secrets(new Map([['TOKEN', 'hunter2-00998877']]));

function read(output: string, unit?: string, regex: string = 'v: (\\S+)'): number | string {
  const found = writtenMetrics('', 1).set('v', lastMatch(regex, [output]));
  const reading = readMetrics([{ name: 'v', better: 'lower', regex, unit }], found, '', secrets);
  return 'problem' in reading ? reading.problem : reading.values.v;
}

function metricOf(settings: object): Metric {
  return parseStudy({ space: { a: [1] }, budget: 1, run: 'true', metrics: { v: settings } }).metrics[0];
}

test.each([
  ['850.00us', 'ms', 0.85],
  ['4.62ms', 'ms', 4.62],
  ['1.20s', 'ms', 1200],
  ['1.50m', 's', 90],
  ['850µs', 'ms', 0.85],
  ['1m1.250s', 'ms', 61_250],
  ['7', 'ms', 7],
  ['12.3k', 'req/s', 12_300],
  ['12.3k', 'tokens/s', 12_300],
  ['900KB', 'MB/s', 0.9],
  ['2GiB', 'MiB', 2048],
  ['3.5M', 'MB', 3.5],
  ['99.5%', '%', 99.5],
])('%s in %s is %d', (printed, unit, value) => {
  expect(read(`v: ${printed}\n`, unit)).toBe(value);
});

test('a unit counts even when the regex takes only the digits before it', () => {
  expect(read('v: 850.00us\n', 'ms', 'v: ([\\d.]+)')).toBe(0.85);
  expect(read('v: 2 microseconds\n', 'ms')).toBe(0.002);
  expect(read('v: 2 on average\n', 'ms')).toBe(2);
  expect(read('v: 2\ns is next\n', 'ms')).toBe(2);
});

test('a value of another kind is refused, and so is a unit where the metric has none', () => {
  for (const printed of ['3MB', '3k', '3parsecs', '1,5ms', 'nanms']) {
    expect(read(`v: ${printed}`, 'ms')).toContain(`cannot be read as a number of ms: "v: ${printed}"`);
  }
  expect(read('v: 3ms')).toContain('give the metric one, as in "unit: ms"');
});

test.each([
  ['{"a": {"b": 1.5}}', 'a.b', '1.5'],
  ['\uFEFF{\r\n  "a": [1, {"b": "2ms"}]\r\n}\r\n', '.a[1].b', '2ms'],
  ['[INFO] go {\n{"a": 1}\n{"a": 2, "s": "}"}\n{"done": true}\n[ 50%] bye', '$.a', '2'],
  ['[{"a": 1}, {"a": 3}]', '[-1].a', '3'],
  ['[\n{"a": 1},\n{"a": 3}\n]', '0.a', '1'],
  ['{"p": {"99.9": 4, "p(95)": 5}}', 'p["99.9"]', '4'],
  ['{"p": {"99.9": 4, "p(95)": 5}}', 'p.p(95)', '5'],
])('%j has at %s the value %s', (text, path, value) => {
  expect(jsonValuesIn(text, [path]).get(path)).toEqual({ text: value });
});

test.each([
  ['', 'a', /is empty/],
  ['{\n  "x": {"a": 1},\n', 'a', /no whole JSON document/],
  ['{"a": NaN}', 'a', /is not JSON/],
  ['{"rate": 1}', 'rates', /has no "rates" on the path rates. Did you mean "rate"/],
  ['{"a": 1}\n{"a": null}', 'a', /has null at a/],
  ['{"a": [1, 2]}', 'a', /make the path longer. It has a list of 2/],
  ['{"a": [1]}', 'a.length', /has no "length"/],
  ['{}', 'constructor', /has no "constructor"/],
])('%j has no value at %s, and says why', (text, path, reason) => {
  expect(jsonValuesIn(text, [path]).get(path)).toMatchObject({ reason: expect.stringMatching(reason) });
});

test('the reason for a missing value is masked', () => {
  const found = new Map([['v', { reason: 'Choose from: hunter2-00998877.' }]]);
  expect(readMetrics([{ name: 'v', better: 'lower' }], found, '', secrets)).toEqual({
    problem: 'gave no value of v: Choose from: ***.',
  });
});

test('a unit says which way is better', () => {
  expect(['MB/s', 'ms'].map((unit) => metricOf({ unit }).better)).toEqual(['higher', 'lower']);
});

test.each([
  [{ unit: 'millis' }, /metrics.v.unit: "millis" is not a unit/],
  [{ json: 'a..b' }, /metrics.v.json: must be a path/],
  [{ json: 'a', regex: '(a)' }, /cannot stand beside regex/],
  [{ file: 'out.json' }, /metrics.v.file: needs json or regex/],
  [{ json: 'a', file: '../out.json' }, /must be inside the replica's folder/],
  [{ json: 'a', file: '/tmp/out.json' }, /must be inside the replica's folder/],
])('the metric %j is refused', (settings, message) => {
  expect(() => metricOf(settings)).toThrow(message);
});
