import { describeConfiguration } from '../../../space/dimension';
import { WALL_TIME } from '../../../study/cutoff';
import { listed } from '../../../text/wording';
import type { SampleRow } from '../../page-data';
import type { Outcome } from '../ui/parts';
import { figure, tipOf } from '../ui/wording';
import type { GoalView } from './goal';

/** The sample's status, or how it stood to the goal's requirements if there are any. */
export function outcomeOf(row: SampleRow, goal: GoalView | undefined): Outcome {
  const wasMet = goal?.hasRequirements ? goal.wasMetBy(row) : undefined;
  return wasMet === undefined ? row.status : wasMet ? 'met the goal' : 'missed the goal';
}

/** For a legend: the samples that ended ok, but not as the goal asks. */
export function describeOthers(goal: GoalView | undefined): string {
  const lack = Object.keys(goal?.goal.given ?? {}).length > 0 && "lacks the goal's given values";
  return [goal?.hasRequirements && 'missed the goal', lack].filter(Boolean).join(', or ');
}

export function sampleName({ number }: SampleRow): string {
  return number === undefined ? 'A reused sample' : `Sample ${number}`;
}

/** A tooltip cannot hold a hundred settings. */
export function fewSettings(configuration: SampleRow['configuration']): string {
  return listed(
    Object.entries(configuration).map(([name, value]) => describeConfiguration({ [name]: value })),
    ' ',
  );
}

/** Of a run that was stopped, only this much is known of its time. */
export function boundOf({ timeoutSeconds }: SampleRow): string {
  return `≥ ${figure(timeoutSeconds)}`;
}

export function describeSample(row: SampleRow, goal: GoalView | undefined): string {
  const outcome = outcomeOf(row, goal);
  return tipOf(
    `${sampleName(row)}${outcome === 'ok' ? '' : `: ${outcome}`}`,
    fewSettings(row.configuration),
    row.timeoutSeconds !== undefined && row.status !== 'ok' && `${WALL_TIME} ${boundOf(row)}`,
    ...Object.entries(row.metrics).map(([name, value]) => `${name} ${figure(value)}`),
  );
}
