// Which failures a study has learned not to retry.
import { failureSummaryOf } from '../errors';
import type { StoredSample } from '../study/sample';

const LONGEST_REASON = 300;
/** A failure is known once retrying it was in vain in this many deployments. */
const LEAST_IN_VAIN = 3;
/** After this many that were not retried, the next is, in case the failure has become one that passes. */
const SPARED_IN_A_ROW = 4;

/** A failure's message as the one line that an attempt's entry in the timeline keeps. */
export function reasonOf(message: string): string {
  return failureSummaryOf(message).slice(0, LONGEST_REASON);
}

/**
 * Whether a failure for this reason is plainly the configuration's. It is if retrying never cured it, in several
 * deployments, while another deployment between those ran: an outage would have hit that one too.
 */
export function isKnownFailure(reason: string, samples: readonly StoredSample[]): boolean {
  const shape = shapeOf(reason);
  const inVain: number[] = [];
  let spared = 0;
  for (const [place, { status, failure, timeline }] of samples.entries()) {
    const alike = timeline.filter((entry) => entry.reason !== undefined && shapeOf(entry.reason) === shape);
    if (alike.length === 0) continue;
    // It got past this failure, even if only to meet another.
    const isCured = timeline.some(
      (entry) =>
        entry.outcome === 'ok' && alike.some(({ step, attempt }) => entry.step === step && entry.attempt > attempt),
    );
    if (isCured || status === 'ok') return false;
    if (status !== 'failed' || failure?.isTransient) continue;
    if (alike.length > 1) inVain.push(place);
    spared = alike.length > 1 ? 0 : spared + 1;
  }
  const between = samples.slice(inVain[0], inVain.at(-1));
  return inVain.length >= LEAST_IN_VAIN && spared < SPARED_IN_A_ROW && between.some(({ status }) => status === 'ok');
}

/** Sizes, ports, times and the numbers of replicas differ between two failures of one kind. The exit status does not. */
function shapeOf(reason: string): string {
  const [step, ...words] = reason.split(/\s+/);
  const isNumeric = (word: string, at: number): boolean => /\d/.test(word) && words[at - 1] !== 'status';
  return [step.replace(/\[\d+\]/, ''), ...words.map((word, at) => (isNumeric(word, at) ? '#' : word))].join(' ');
}
