import { type Criteria, referenceOf } from '../advice/criteria';
import { mean } from '../numerics/statistics';
import { type Configuration, configurationKey } from '../space/dimension';
import { paidSamples } from '../study/budget';
import type { FindingWarning } from '../study/findings';
import { type Choice, isConclusive, measuredMetrics, type Sample } from '../study/sample';
import { counted } from '../text/quantities';

/** At most one deployment in this many is a control, while a study explores. */
const LEAST_SPACING = 5;
/** After this many controls in a row have failed, more would only waste the budget. */
const MOST_FAILURES = 2;
const MOST_QUOTED_CHARACTERS = 200;

/**
 * The spacing grows with the root of the deployments so far, so a long study pays a smaller share for its controls.
 * It does not follow the budget, since time or cost may end the study long before that.
 */
function spacingAfter(deployments: number): number {
  return Math.max(LEAST_SPACING, Math.round(Math.sqrt(deployments)));
}

/** The most deployments that it takes to explore `count` other configurations, controls included. */
export function withRoomForControls(count: number): number {
  return count + Math.max(1, Math.ceil(count / (LEAST_SPACING - 1)));
}

export function controlsOf(samples: readonly Sample[]): Sample[] {
  return samples.filter(({ purpose }) => purpose === 'control');
}

/** How far the objective moves from each control to the next, as fractions of its size. None if that is always zero. */
export function stepsOfControls(criteria: Criteria, samples: readonly Sample[]): number[] {
  const controls = controlsOf(samples).filter(({ status }) => status === 'ok');
  const baseline = referenceOf(controls);
  const values = controls.map((control) =>
    criteria.objective(criteria.scopeOf(control.configuration, measuredMetrics(control), baseline)),
  );
  const size = mean(values.map(Math.abs));
  return size > 0 ? values.slice(1).map((value, index) => Math.abs(value - values[index]) / size) : [];
}

/** Whether the baseline has stopped running, so that nothing more can be measured against it. */
export function isBaselineDown(samples: readonly Sample[]): boolean {
  const last = controlsOf(samples).filter(isConclusive).slice(-MOST_FAILURES);
  return last.length === MOST_FAILURES && last.every(({ status }) => status !== 'ok');
}

/** The choices, with the baseline first in the study and again wherever it is due. There are at most `room` in all. */
export function withControls(
  baseline: Configuration,
  samples: readonly Sample[],
  choices: readonly Choice[],
  room: number,
): Choice[] {
  const control: Choice = { configuration: baseline, purpose: 'control' };
  const others = choices.filter(({ configuration }) => configurationKey(configuration) !== configurationKey(baseline));
  const planned: Choice[] = paidSamples(samples);
  const paid = planned.length;
  if (controlsOf(samples).length === 0) planned.push(control);
  const isDown = isBaselineDown(samples);
  for (const [index, choice] of others.entries()) {
    const isDue =
      !isDown && planned.slice(1 - spacingAfter(planned.length)).every(({ purpose }) => purpose !== 'control');
    // What the user asked for by name must not be crowded out.
    const included = others.slice(index).filter(({ purpose }) => purpose === 'include').length;
    if (isDue && planned.length - paid + included < room) planned.push(control);
    planned.push(choice);
  }
  return planned.slice(paid, paid + room);
}

/** "failed in 2 of 7 deployments". Undefined unless the configuration itself was at fault. */
export function describeFailures(samples: readonly Sample[]): string | undefined {
  const failed = failuresAmong(samples);
  if (failed.length === 0) return undefined;
  const verbs = {
    failed: 'failed',
    timeout: 'passed the timeout',
    infeasible: 'was infeasible',
    ok: 'ran',
    cutoff: 'was cut off',
  };
  const count =
    failed.length === 1 && samples.length === 1
      ? 'its only deployment'
      : `${failed.length} of ${counted(samples.length, 'deployment')}`;
  return `${verbs[failed[0].status]} in ${count}`;
}

export function failureWarnings(samples: readonly Sample[]): FindingWarning[] {
  const controls = controlsOf(samples);
  const [first] = failuresAmong(controls);
  if (!first) return [];
  const line = first.failure?.message.split('\n')[0].slice(0, MOST_QUOTED_CHARACTERS).replace(/[.:]$/, '');
  const message = `The baseline ${describeFailures(controls)}${line ? `: ${line}` : ''}. Check that it is what runs today, and try it by itself.`;
  return [{ kind: 'baseline-failed', message }];
}

function failuresAmong(samples: readonly Sample[]): Sample[] {
  return samples.filter((sample) => sample.status !== 'ok' && isConclusive(sample));
}
