import { OutputSearch, searchTexts } from '../../activities/deployment/output-search';
import { lastMatch, readMetrics, writtenMetrics } from '../../shared/deployment/metrics';
import { Secrets } from '../../shared/deployment/secrets';

const secrets = new Secrets(new Map(Object.entries({ A: 'hunter2-00998877', B: '5' })));
const read = (file, metric = {}, wall = 1) =>
  readMetrics([{ name: 'v', ...metric }], writtenMetrics(file, wall), file, secrets);
const readOutput = (regex, output) =>
  readMetrics([{ name: 'v', regex }], writtenMetrics('', 1).set('v', lastMatch(regex, [output])), '', secrets);

async function search(regex, output, chunkLength = 65_536, timeLimitMs = undefined) {
  const searching = new OutputSearch([{ name: 'v', regex }], async (request) => searchTexts(request, timeLimitMs));
  for (let start = 0; start < output.length; start += chunkLength)
    searching.add(output.slice(start, start + chunkLength));
  const [[, { text, value }]] = await searching.finish(new Map());
  return text.slice(...value);
}

test.each(['nan', 'inf', 'Infinity', '', '12,6', '0x10', '3ms', '1e999', '1 2'])(
  'the value "%s" is refused with its line',
  (value) => {
    expect(read(`v=${value}\n`).problem).toContain(`not a plain, finite number: "v=${value}"`);
  },
);

test('bounds are inclusive, and a value outside them is refused with its line', () => {
  expect(read('v=0', { min: 0, max: 0 }).values.v).toBe(0);
  expect(read('v=-1', { min: 0 }).problem).toContain('below its min of 0: "v=-1"');
  expect(read('v=2', { max: 1 }).problem).toContain('above its max of 1: "v=2"');
});

test('lines are trimmed, the last one wins, and wall_s is always the time that Sonde took', () => {
  expect(read('v=1\r\n  v = -.5e1 \r\nother=x\nwall_s=9', {}, 2)).toEqual({ values: { v: -5, wall_s: 2 } });
});

test('a missing metric is refused with what was written instead, masked', () => {
  expect(read('v hunter2\n').problem).toContain('It wrote "v ***"');
  expect(read('', { regex: 'tps = (\\d+)' }).problem).toContain('nothing in its output matches');
});

test('what a regex cuts out of a secret is neither quoted nor taken for a value, and a short secret spoils no number', () => {
  expect(readOutput('v: (.{1,3})', 'v: hunter2-00998877').problem).toMatch(/: "v: \*\*\*"$/);
  expect(readOutput('(\\d{3})$', 'hunter2-00998877').problem).toMatch(/part of a secret: "\*\*\*"$/);
  expect(readOutput('v: (\\d+)', 'v: 5').values.v).toBe(5);
});

test('a regex takes its last match in megabytes of output, wherever the chunks are cut', async () => {
  const output = `tps = 1\n${'noise\n'.repeat(174_760)}summary\ntps = 12345\n${'noise\n'.repeat(3_400_000)}`;
  for (const size of [4099, 1 << 20, (1 << 20) + 9]) {
    expect(await search('^summary\\ntps = (\\d+)$', output, size)).toBe('12345');
  }
});

test('a long line of progress dots before the value is not searched', async () => {
  expect(await search('([0-9.]+) ms', `${'.'.repeat(400_000)}\n12.5 ms\n`)).toBe('12.5');
});

test('a regex that would take for ever is named', async () => {
  await expect(search('(a+)+b', 'a'.repeat(100), 100, 50)).rejects.toThrow('the regex of v, /(a+)+b/, takes too long');
});
