import fc from 'fast-check';
import { decide, MOST_HOST_ERRORS, MOST_LOST_LAUNCHES } from '../../shared/deployment/failure-policy';

const RETRY = { attempts: 3, transientAttempts: 10, backoffMs: 1000 };
const FAILED = { action: 'end', status: 'failed' };
const COUNTED = { action: 'redeploy', isCounted: true };
const FREE = { action: 'redeploy', isCounted: false };

test.each([
  ['error', { error: 1 }, { action: 'retry', delayMs: 1000 }],
  ['error', { error: 2, transient: 9 }, { action: 'retry', delayMs: 2000 }],
  ['error', { error: 3 }, FAILED],
  ['transient', { transient: 9 }, { action: 'retry', delayMs: 16_000 }],
  ['transient', { transient: 10 }, FAILED],
  ['infeasible', {}, { action: 'end', status: 'infeasible' }],
  ['timeout', {}, { action: 'end', status: 'timeout' }],
  ['unusable', {}, FAILED],
  ['cannot-restore', { failedAttempts: 12 }, FREE],
  ['cannot-restore', { failedAttempts: 13 }, FAILED],
  ['cannot-restore', { hostErrors: 1 }, COUNTED],
  ['host-error', { hostErrors: 5 }, { action: 'retry' }],
  ['host-error', { hostErrors: 6 }, COUNTED],
  ['host-lost', { lostLaunches: 3 }, COUNTED],
  ['host-lost', { lostLaunches: 4 }, FAILED],
  ['service-died', { lostLaunches: 4 }, FAILED],
  ['files-changed', { lostLaunches: 1 }, COUNTED],
  ['store-unavailable', { error: 1000, hostErrors: 1000 }, { action: 'retry' }],
  ['worker-lost', { lostLaunches: 1000 }, FREE],
])('%s with %j leads to %j', (fault, counts, decision) => {
  expect(decide(fault, counts, RETRY)).toEqual(decision);
});

const EVENTS = ['success', 'error', 'transient', 'host-error', 'host-lost', 'service-died', 'files-changed'];
const NEW_STEP = { error: 0, transient: 0, failedAttempts: 0, hostErrors: 0, isRetrying: false, isDone: false };

/** The state after an event at one step, with the counts kept as the journal and the workflow keep them. Undefined at the end. */
function after({ steps, lostLaunches }, index, event, retry) {
  const step = { ...steps[index] };
  // The first thing that a retry does is to restore.
  const fault = step.isRetrying && step.sharesService ? 'cannot-restore' : event;
  if (fault === 'success')
    return { steps: steps.with(index, { ...step, error: 0, transient: 0, isDone: true }), lostLaunches };
  if (fault === 'host-error') step.hostErrors++;
  if (fault === 'error' || fault === 'transient') {
    step[fault]++;
    step.failedAttempts++;
  }
  let decision = decide(fault, step, retry);
  if (decision.isCounted) decision = decide('host-lost', { lostLaunches: ++lostLaunches });
  if (decision.action === 'end') return undefined;
  if (decision.action === 'retry') return { steps: steps.with(index, { ...step, isRetrying: true }), lostLaunches };
  const afresh = (each) => ({ ...each, hostErrors: 0, isRetrying: false, isDone: false });
  return { steps: steps.with(index, step).map(afresh), lostLaunches };
}

/** Tries every sequence, since one drawn at random would end by chance long before it found a way round. */
function alwaysEnds(state, retry, eventsLeft, knownToEnd = new Set()) {
  const key = JSON.stringify([state.lostLaunches, state.steps.map(Object.values)]);
  if (knownToEnd.has(key)) return true;
  if (eventsLeft === 0) return false;
  const next = state.steps.flatMap((step, index) =>
    step.isDone ? [] : EVENTS.map((event) => after(state, index, event, retry)),
  );
  const ends = next.every((each) => !each || alwaysEnds(each, retry, eventsLeft - 1, knownToEnd));
  if (ends) knownToEnd.add(key);
  return ends;
}

test('every sequence of faults ends, lost workers and outages of the store aside', () => {
  const limit = fc.integer({ min: 1, max: 2 });
  const retries = fc.record({ attempts: limit, transientAttempts: limit, backoffMs: fc.constant(1) });
  const property = fc.property(fc.tuple(fc.boolean(), fc.boolean()), retries, (sharing, retry) => {
    const steps = sharing.map((sharesService) => ({ ...NEW_STEP, sharesService }));
    const failures = retry.attempts + retry.transientAttempts;
    const launches = 1 + MOST_LOST_LAUNCHES + steps.length * failures;
    return alwaysEnds({ steps, lostLaunches: 0 }, retry, launches * steps.length * (failures + MOST_HOST_ERRORS + 1));
  });
  const bothSharing = [[true, true], { attempts: 2, transientAttempts: 2, backoffMs: 1 }];
  fc.assert(property, { seed: 1, numRuns: 4, examples: [bothSharing] });
});
