import { MetricReader } from '../../shared/deployment/metrics';

const readerOf = (metric) => new MetricReader([{ name: 'v', ...metric }], (text) => text.replaceAll('hunter2', '***'));

test.each(['nan', 'inf', 'Infinity', '', '12,5', '0x10', '3ms', '1e999', '1 2'])(
  'the value "%s" is refused with its line',
  (value) => {
    expect(readerOf().finish(`v=${value}\n`, 1).problem).toContain(`not a plain, finite number: "v=${value}"`);
  },
);

test('bounds are inclusive, and a value outside them is refused with its line', () => {
  expect(readerOf({ min: 0, max: 0 }).finish('v=0', 1).values.v).toBe(0);
  expect(readerOf({ min: 0 }).finish('v=-1', 1).problem).toContain('below its min of 0: "v=-1"');
  expect(readerOf({ max: 1 }).finish('v=2', 1).problem).toContain('above its max of 1: "v=2"');
});

test('lines are trimmed, the last one wins, and wall_s is always the time that Sonde took', () => {
  expect(readerOf().finish('v=1\r\n  v = -.5e1 \r\nother=x\nwall_s=9', 2)).toEqual({ values: { v: -5, wall_s: 2 } });
});

test('a missing metric is refused with what was written instead, masked', () => {
  expect(readerOf().finish('v hunter2\n', 1).problem).toContain('It wrote "v ***"');
  expect(readerOf({ regex: 'tps = (\\d+)' }).finish('', 1).problem).toContain('nothing in its output matches');
});

test('a regex takes its last match in megabytes of output, wherever the chunks are cut', () => {
  const output = `tps = 1\n${'noise\n'.repeat(174_760)}summary\ntps = 12345\n${'noise\n'.repeat(400_000)}`;
  for (const size of [4099, 1 << 20, (1 << 20) + 9]) {
    const reader = readerOf({ regex: '^summary\\ntps = (\\d+)$' });
    reader.addOutput('stderr', 'summary\ntps = 7\n');
    for (let start = 0; start < output.length; start += size)
      reader.addOutput('stdout', output.slice(start, start + size));
    expect(reader.finish('', 1).values.v).toBe(12345);
  }
});
