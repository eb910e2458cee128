import type { StudyStatus } from '../../contracts/study';
import { describeConfiguration } from '../../space/dimension';
import { formatNumber, formatPercent, formatSeconds } from '../../text/quantities';

/** Where a study stands, as labelled facts. `quote` marks the parts that a user wrote. */
export function describeStatus(status: StudyStatus, quote: (text: string) => string): [label: string, fact: string][] {
  const { stage, round, budget, spent, counts, errors, best, delays = [] } = status;
  if (!budget) return [['Stage', stage]];
  const tally = Object.entries(counts).flatMap(([name, count]) => (count > 0 ? `${count} ${name}` : []));
  const typical = Object.entries(errors ?? {}).map(([metric, error]) => `${quote(metric)} ${formatPercent(error)}`);
  const facts: [string, string | undefined][] = [
    ['Stage', `${stage}, round ${round}`],
    ['Deployments', `${spent.deployments} of ${budget.deployments}${tally.length > 0 ? ` (${tally.join(', ')})` : ''}`],
    ['Time', outOf(spent.timeMs, budget.timeMs, (ms) => formatSeconds(ms / 1000))],
    ['Cost', spent.cost || budget.cost ? outOf(spent.cost, budget.cost, formatNumber) : undefined],
    ['Typical error', typical.join(', ')],
    [
      'Best so far',
      best &&
        `${quote(describeConfiguration(best.configuration))}, with ${quote(best.objective)} ${formatNumber(best.value)} (${best.evidence})`,
    ],
    ...delays.map(({ number, reason }): [string, string] => [`Deployment ${number}`, quote(reason)]),
  ];
  return facts.filter((fact): fact is [string, string] => Boolean(fact[1]));
}

function outOf(used: number, limit: number | undefined, format: (amount: number) => string): string {
  return limit ? `${format(used)} of ${format(limit)}` : format(used);
}
