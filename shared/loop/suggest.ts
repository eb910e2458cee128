import { configurationKey, describeConfiguration } from '../space/dimension';
import { Space } from '../space/space';
import { withImpliedGoal } from '../study/baseline';
import { keepsItsPlace, type Purpose, type Sample } from '../study/sample';
import { breachOf, type Problem } from '../study/study';
import type { Warning } from '../study/warnings';
import { counted } from '../text/quantities';
import { describeLines } from '../text/wording';
import { planRound, type RoundPlan } from './plan-round';
import { drawSchedule } from './schedule';
import type { TableSamples } from './table-samples';

/**
 * The next round of a study whose whole memory is a table. `rows` are in the order in which they were measured, and each
 * counts against the budget. With `count`, the round has that many choices at most, or one more to complete a pair.
 */
export function suggestRound(
  study: Problem,
  reused: readonly Sample[],
  rows: readonly Sample[],
  count?: number,
): RoundPlan & { readonly samples: readonly Sample[] } {
  const problem = count === undefined ? study : { ...study, sampler: { ...study.sampler, batch: count } };
  const { timeMs, cost } = problem.budget;
  // Drawn from the rows, the schedule would share out only what is left, and so move with every call.
  const schedule = drawSchedule(withImpliedGoal(problem), reused);
  const samples = [...reused, ...withPurposes(problem, rows, schedule.verifyFrom)];
  const plan = planRound(problem, samples, { schedule, timeMs, cost });
  const isPaired = plan.choices.every(keepsItsPlace) && (problem.baseline ?? problem.compare) !== undefined;
  return { ...plan, samples, choices: plan.choices.slice(0, count && isPaired ? count + (count % 2) : count) };
}

/** The rows that lie in the space. As in a deployment, a metric beyond its `min` or `max` makes a row a failure. */
export function usableRows(
  { space: definition, metrics }: Problem,
  fileName: string,
  { samples, lines, warnings }: TableSamples,
): { rows: Sample[]; warnings: Warning[] } {
  const space = new Space(definition);
  const isInside = samples.map(({ configuration }) => space.validPointOf(configuration) !== undefined);
  const rows = samples
    .filter((_, row) => isInside[row])
    .map((sample): Sample => {
      const beyond = metrics.find((metric) => breachOf(metric, sample.metrics[metric.name]));
      const failure = beyond && { message: `Its ${beyond.name} is beyond that metric's min or max.` };
      return failure ? { ...sample, status: 'failed', metrics: {}, repeats: {}, failure } : sample;
    });
  const outside = lines.filter((_, row) => !isInside[row]);
  if (outside.length === 0) return { rows, warnings: [...warnings] };
  const first = describeConfiguration(samples[isInside.indexOf(false)].configuration);
  const message = `${fileName}: left out ${counted(outside.length, 'row')} that the study's space does not hold: ${describeLines(outside)}. The first is ${first}. Correct the table, or widen the space.`;
  return { rows, warnings: [...warnings, { kind: 'rows-left-out', message }] };
}

/** A table does not say why each row was measured, but the row's place and configuration do. */
function withPurposes(problem: Problem, rows: readonly Sample[], verifyFrom: number): Sample[] {
  const { goal, compare, baseline } = withImpliedGoal(problem);
  const baselineKey = baseline && configurationKey(baseline);
  const seen = new Set<string>();
  return rows.map((row, index) => {
    const key = configurationKey(row.configuration);
    const isCheck = goal !== undefined && (index >= verifyFrom || seen.has(key));
    seen.add(key);
    const purpose: Purpose = compare ? 'pair' : key === baselineKey ? 'control' : isCheck ? 'verify' : 'explore';
    return { ...row, purpose };
  });
}
