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

/**
 * Plays events against the policy, keeping the counts as the journal and the workflow do, and returns whether the
 * deployment ended within `most` events. A step may succeed, which clears its failures, but never the last one left.
 */
function ends(stepsAreShared, retry, events, most) {
  const steps = stepsAreShared.map((isShared) => ({ isShared, failedAttempts: 0 }));
  let lostLaunches = 0;
  let pending = [...steps];
  for (const [choice, event] of events.take(most)) {
    const step = pending[choice % pending.length];
    // The first thing that a retry does is to restore.
    const fault = step.isRetrying && step.isShared ? 'cannot-restore' : event;
    if (fault === 'success') {
      if (pending.length === 1) continue;
      Object.assign(step, { error: 0, transient: 0 });
      pending = pending.filter((other) => other !== step);
      continue;
    }
    if (fault === 'host-error') step.hostErrors = (step.hostErrors ?? 0) + 1;
    if (fault === 'error' || fault === 'transient') {
      step[fault] = (step[fault] ?? 0) + 1;
      step.failedAttempts++;
    }
    let decision = decide(fault, step, retry);
    if (decision.isCounted) decision = decide('host-lost', { lostLaunches: ++lostLaunches });
    if (decision.action === 'end') return true;
    step.isRetrying = true;
    if (decision.action !== 'redeploy') continue;
    pending = [...steps];
    for (const each of steps) Object.assign(each, { hostErrors: 0, isRetrying: false });
  }
  return false;
}

test('every sequence of faults ends, lost workers and outages of the store aside', () => {
  const limit = fc.integer({ min: 1, max: 4 });
  const retries = fc.record({ attempts: limit, transientAttempts: limit, backoffMs: fc.constant(1) });
  // A run draws from only some of the faults, or else one that ends at once would always come soon.
  const events = fc
    .subarray(['error', 'transient', 'host-error', 'host-lost', 'service-died', 'files-changed'], { minLength: 1 })
    .chain((faults) => fc.infiniteStream(fc.tuple(fc.nat(5), fc.constantFrom('success', ...faults))));
  const property = fc.property(
    fc.array(fc.boolean(), { minLength: 1, maxLength: 3 }),
    retries,
    events,
    (steps, retry, stream) => {
      const failures = retry.attempts + retry.transientAttempts;
      const launches = 1 + MOST_LOST_LAUNCHES + steps.length * failures;
      return ends(steps, retry, stream, launches * steps.length * (failures + MOST_HOST_ERRORS + 1));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 3000 });
});
