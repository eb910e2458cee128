import { counter, networkCounters } from '../../activities/hosts/counters';
import { Timeline, traceOf } from '../../activities/telemetry/timeline';
import type { TelemetrySettings } from '../../shared/study/study';

/** The trace of a host that uses two processors throughout. */
function recordFor(seconds: number, settings: TelemetrySettings = {}, costMs = 0.3) {
  const timeline = new Timeline(settings);
  for (let nowMs = 0; nowMs <= 1000 * seconds; nowMs += timeline.intervalMs)
    timeline.add({ seconds: nowMs / 1000, counters: [counter('cpu_cores', nowMs / 500)] }, costMs);
  return { intervalMs: timeline.intervalMs, ...traceOf('trace', timeline.readings) };
}

test('two seconds give sixteen rows', () => {
  expect(recordFor(2).t).toHaveLength(16);
});

test('two days give one or two thousand even rows, with the right rates', () => {
  const { t, columns, intervalMs } = recordFor(2 * 86_400);
  expect(t.length).toBeGreaterThanOrEqual(1000);
  expect(t.length).toBeLessThanOrEqual(2000);
  expect(t.every((seconds, row) => Math.abs(seconds - ((row + 1) * intervalMs) / 1000) < 1e-6)).toBe(true);
  expect(columns[0].values.every((rate) => Math.abs(rate - 2) < 1e-9)).toBe(true);
});

test('costly readings are spaced out until they take a hundredth of the time', () => {
  expect(recordFor(60, {}, 3).intervalMs).toBe(500);
});

test('recordings that share few processors each read less often, unless the interval is given', () => {
  expect([new Timeline({}, 5).intervalMs, new Timeline({ intervalMs: 100 }, 5).intervalMs]).toEqual([625, 100]);
});

test('a given interval is kept, for as long as the rows are not too many', () => {
  expect(recordFor(3600, { intervalMs: 100 }, 50).intervalMs).toBe(100);
  expect(recordFor(6000, { intervalMs: 100 }).t).toHaveLength(30_000);
});

test('a rate spans a missing total, and is missing where the total fell', () => {
  const totals = [0, 1, undefined, 7, 2, 4];
  const readings = totals.map((total, seconds) => ({
    seconds,
    counters: total === undefined ? [] : [counter('cpu_cores', total)],
  }));
  expect([...traceOf('trace', readings).columns[0].values]).toEqual([1, Number.NaN, 3, Number.NaN, 2]);
});

test('network counters sum every interface, and are missing where there is none', () => {
  const text = '  lo: 1048576 9 0 0 0 0 0 0 1048576 9 0 0 0 0 0 0\neth0:2097152 5 0 0 0 0 0 0 0 0 0 0 0 0 0 0\n';
  expect(networkCounters(text, true).map(({ value }) => value)).toEqual([3, 1]);
  expect(networkCounters('', true)).toEqual([]);
});
