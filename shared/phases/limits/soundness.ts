import { median, sum } from '../../numerics/statistics';
import type { Warning } from '../../study/warnings';
import { formatPercent } from '../../text/quantities';
import type { Observation } from './deployment';
import { WORKING_SHARE } from './judge';
import { type Run, useOf, wholeOf } from './use';
import { lostShareOf, NOTABLE_LOSS } from './wording';

// Warnings that a study's numbers do not measure what the user meant them to.

/** A trend needs this many rows in a run, and this many runs, of which this share must show it. */
const FEWEST_ROWS = 20;
const FEWEST_RUNS = 3;
const AGREEING_RUNS = 0.75;
/** The load has not settled if it grows by this factor from each quarter of the run to the next. */
const GROWTH = 1.1;

export function neighbourWarnings(observations: readonly Observation[]): Warning[] {
  const loss = lostShareOf(observations);
  if (loss < NOTABLE_LOSS) return [];
  const message = `Other programs took ${formatPercent(loss)} of the processor time that the deployments asked for, so timings are longer and less steady than on a quiet machine. Stop those programs, keep "parallel" at 1, or measure on another machine.`;
  return [{ kind: 'busy-machine', message }];
}

/** Sonde cannot know whether the measured step is a load generator or the program of interest, so it says "if". */
export function stepBoundWarnings(ofStep: readonly Observation[]): Warning[] {
  const bound = sum(ofStep.map(({ seconds, stepBoundShare }) => seconds * stepBoundShare));
  const share = bound / sum(ofStep.map(({ seconds }) => seconds));
  if (!(share >= 0.5)) return [];
  const message = `For ${formatPercent(share)} of the time the limit was the measured step's own computing, and not the services that it calls. If that step is a load generator, the results show how fast it is, and the services may be able to do more. Give it more threads or cores, or a machine of its own.`;
  return [{ kind: 'load-generator', message }];
}

/**
 * A load generator works in step with the requests that are answered. If its work still grows at the end of nearly
 * every run, the services were still getting faster.
 */
export function risingLoadWarnings(runs: readonly Run[]): Warning[] {
  const loads = runs.flatMap((run) => [quarterLoadsOf(run)].filter(({ length }) => length > 0));
  const rising = loads.filter(
    ([second, third, last]) => second > 0 && third >= GROWTH * second && last >= GROWTH * third,
  );
  if (rising.length < Math.max(FEWEST_RUNS, AGREEING_RUNS * loads.length)) return [];
  const growth = median(rising.map(([, third, last]) => last / third - 1));
  const message = `In ${rising.length} of ${loads.length} runs the measured step was still getting busier when it ended: it did ${formatPercent(growth)} more work in the last quarter than in the one before. If its load is meant to be steady, the services never left their warm-up. Raise "warmup", or measure for longer.`;
  return [{ kind: 'warming-up', message }];
}

/** The measured step's processor use in the last three quarters of a run. Empty unless services served it. */
function quarterLoadsOf(run: Run): number[] {
  const trace = run.find(({ isMeasured }) => isMeasured)?.trace;
  if (!trace || trace.t.length < FEWEST_ROWS) return [];
  const whole = wholeOf(trace);
  const own = useOf(trace, whole);
  const others = run.filter(({ isMeasured }) => !isMeasured).map((other) => useOf(other.trace, whole).cpu);
  if (!(sum([own.services, ...others].map((cores) => cores || 0)) >= WORKING_SHARE * own.cpu)) return [];
  return [1, 2, 3].map((quarter) => {
    const period = { fromSeconds: (quarter * whole.toSeconds) / 4, toSeconds: ((quarter + 1) * whole.toSeconds) / 4 };
    const use = useOf(trace, period);
    return use.cpu - (use.services || 0);
  });
}
