import { secondsWaited } from '../../activities/deployment/waits';
import { isKnownFailure, reasonOf } from '../../shared/deployment/known-failures';

const heap = (size = 8, replica = 1, status = 1) =>
  `db[${replica}].start exited with status ${status}: cannot allocate ${size}GB`;
const entries = (reasons) =>
  reasons.map((reason, at) => ({ step: 'db[1].start', attempt: at + 1, outcome: reason ? 'failed' : 'ok', reason }));
const failed = (reason, attempts = 3, more = {}) => ({
  status: 'failed',
  timeline: entries(Array(attempts).fill(reason)),
  ...more,
});
const OK = { status: 'ok', timeline: entries([undefined]) };
const LEARNED = [failed(heap(16)), OK, failed(heap(32, 2)), failed(heap(64))];

test('a failure is known once it was retried in vain three times, whatever its numbers', () => {
  expect(isKnownFailure(heap(), LEARNED)).toBe(true);
  expect(isKnownFailure(heap(), LEARNED.slice(0, -1))).toBe(false);
});

test('another error, exit status or step is another failure', () => {
  const others = [heap(8, 1, 2), heap().replace('allocate', 'download'), heap().replace('start', 'load')];
  expect(others.map((reason) => isKnownFailure(reason, LEARNED))).toEqual([false, false, false]);
});

test('an outage teaches nothing, since nothing ran during it', () => {
  expect(isKnownFailure(heap(), [OK, ...Array(5).fill(failed(heap())), OK])).toBe(false);
  const transient = failed(heap(), 3, { failure: { isTransient: true } });
  expect(isKnownFailure(heap(), [transient, OK, transient, transient])).toBe(false);
});

test.each(['ok', 'cutoff', 'failed'])(
  'one retry that helped, in a deployment that ended %s, outweighs all others',
  (status) => {
    expect(isKnownFailure(heap(), [...LEARNED, { status, timeline: entries([heap(), undefined]) }])).toBe(false);
  },
);

test('every fifth known failure is retried all the same', () => {
  const samples = [...LEARNED];
  const attempts = Array.from({ length: 10 }, () => {
    samples.push(failed(heap(), isKnownFailure(heap(), samples) ? 1 : 3));
    return samples.at(-1).timeline.length;
  });
  expect(attempts).toEqual([1, 1, 1, 1, 3, 1, 1, 1, 1, 3]);
});

test('a reason is one short line, with the end of what was printed', () => {
  expect(reasonOf('a.b exited with status 1:\nworking\nno route')).toBe('a.b exited with status 1: no route');
  expect(reasonOf('x'.repeat(5000))).toHaveLength(300);
});

test('waits that overlap count once', () => {
  const waits = [
    [9000, 10_000],
    [1000, 5000],
    [2000, 3000],
    [4000, 6000],
  ].map(([fromMs, toMs]) => ({ fromMs, toMs }));
  expect([secondsWaited(waits), secondsWaited([])]).toEqual([6, 0]);
});
