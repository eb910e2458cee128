import { CappedLog, unseenPart } from '../../shared/deployment/capped-log';

const lines = (from, to) => Array.from({ length: to - from }, (_, index) => `line ${from + index}\n`).join('');

test('a long log keeps its start and its end, and counts what it left out', () => {
  const log = new CappedLog();
  const whole = lines(0, 100_000);
  for (let start = 0; start < whole.length; start += 5000) log.append(whole.slice(start, start + 5000));
  const [head, leftOut, tail] = log.text.split(/\n\[sonde: this log is capped; ([\d,]+) characters .*\]\n/);
  expect(whole.startsWith(head) && whole.endsWith(tail)).toBe(true);
  expect(head.length + Number(leftOut.replaceAll(',', '')) + tail.length).toBe(whole.length);
  expect(head.length + tail.length).toBe(256 * 1024);
});

test('a follower who keeps up sees every line once, also past the cap', () => {
  const log = new CappedLog();
  let seen = '';
  for (let from = 0; from < 60_000; from += 5000) {
    const earlier = log.text;
    log.append(lines(from, from + 5000));
    seen += unseenPart(earlier, log.text);
  }
  expect(seen).toBe(lines(0, 60_000));
});

test('a follower who falls behind is told that the log is capped', () => {
  const log = new CappedLog();
  log.append(lines(0, 20_000));
  const earlier = log.text;
  log.append(lines(20_000, 90_000));
  expect(unseenPart(earlier, log.text)).toMatch(/^\n\[sonde: this log is capped/);
});
