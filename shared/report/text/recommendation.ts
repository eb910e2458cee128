import { describeConfiguration } from '../../space/dimension';
import { parseExpression } from '../../space/expression';
import type { Estimate, Evidence, Extrapolation, Option, Recommendation } from '../../study/findings';
import type { Goal } from '../../study/study';
import { counted, formatNumber, formatPercent } from '../../text/quantities';

/** A chance is estimated from a few dozen scenarios, so it is never called certain. */
const SUREST_CHANCE = 0.98;

export function describeEstimate({ value, low, high }: Estimate): string {
  return `${formatNumber(value)} (90%: ${formatNumber(low)} to ${formatNumber(high)})`;
}

export function describeChance(chance: number): string {
  return chance > SUREST_CHANCE ? `over ${formatPercent(SUREST_CHANCE)}` : formatPercent(chance);
}

export function describeGoal({ direction, objective, require, given }: Goal): string {
  const parts = [`${direction} ${objective}`];
  if (require.length > 0) parts.push(`with ${require.join(' and ')}`);
  if (Object.keys(given).length > 0) parts.push(`given ${describeConfiguration(given)}`);
  return parts.join(', ');
}

/** The answer first, then how far to trust it. */
export function recommendationLines({ goal, answer, nearest, promising }: Recommendation): string[] {
  const lines = [`Goal: ${describeGoal(goal)}`];
  if (answer) lines.push(...optionLines('Recommended', answer, goal));
  else lines.push('  Nothing qualifies.', ...(nearest ? optionLines('Nearest', nearest, goal) : []));
  if (promising) lines.push(`  Perhaps better, but unproven: ${describeOption(promising, goal)}`);
  return lines;
}

/** "Measured" and "predicted" would be read as labels of the number beside them, and these are of a configuration. */
export const EVIDENCE_WORDS: Readonly<Record<Evidence, string>> = {
  predicted: 'never deployed',
  measured: 'deployed',
  verified: 'verified',
};

/** Whether the objective comes from the model. A cost or a dimension is exact. */
export function isEstimated({ objective }: Goal, { metrics }: Option): boolean {
  return parseExpression(objective).names.some((name) => Object.hasOwn(metrics, name));
}

/** "extrapolated from size=15". Undefined for what is not beyond the samples. */
export function describeExtrapolation({ extrapolatedFrom, onlyMeasuredAt }: Extrapolation): string | undefined {
  const parts = [
    extrapolatedFrom && `extrapolated from ${describeConfiguration(extrapolatedFrom)}`,
    onlyMeasuredAt && `a guess, since everything ran with ${describeConfiguration(onlyMeasuredAt)}`,
  ];
  return parts.filter(Boolean).join(', ') || undefined;
}

/** On one line. */
export function describeOption(option: Option, goal: Goal): string {
  const { configuration, objective, evidence } = option;
  const value = `${isEstimated(goal, option) ? 'estimated at ' : ''}${formatNumber(objective)}`;
  return `${describeConfiguration(configuration)} (${goal.objective} ${value}, ${describeExtrapolation(option) ?? EVIDENCE_WORDS[evidence]})`;
}

function optionLines(title: string, option: Option, goal: Goal): string[] {
  const { metrics, measured, cost, chance, unmet } = option;
  const details = Object.entries(metrics).map(
    ([name, estimate]) =>
      `${name} estimated at ${describeEstimate(estimate)}${measured ? `, measured ${formatNumber(measured.metrics[name])}` : ''}`,
  );
  if (cost !== undefined && goal.objective !== 'cost') details.push(`cost ${formatNumber(cost)} an hour`);
  const basis = measured ? counted(measured.deployments, 'deployment') : 'never deployed';
  if (unmet.length > 0) details.push(`misses ${unmet.join(' and ')} (${basis})`);
  else if (goal.require.length === 0 && chance > SUREST_CHANCE) details.push(basis);
  else
    details.push(
      `${basis}; the chance of meeting the goal is ${describeChance(chance)}${option.extrapolated ? ', if the scaling law holds' : ''}`,
    );
  return [`  ${title}: ${describeOption(option, goal)}`, ...details.map((detail) => `    ${detail}`)];
}
