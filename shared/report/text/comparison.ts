import type { Comparison, Difference } from '../../advice/compare/compare';
import { type Configuration, describeConfiguration } from '../../space/dimension';
import { counted, formatNumber, formatPercent } from '../../text/quantities';

const MOST_LISTED = 10;

export function describeComparison({ hasRegression, metrics, broken, mended }: Comparison): string {
  const sections = Object.entries(metrics).map(([name, { compared, differences }]) => [
    `${name}: ${differences.length > 0 ? counted(differences.length, 'difference') : 'no difference'} beyond noise, over ${counted(compared, 'configuration')}`,
    ...listed(differences.map(describeDifference)),
  ]);
  if (sections.length === 0) sections.push(['No deployment of the second study ended ok.']);
  return [
    ...sections.flat(),
    ...configurationLines('No longer runs:', broken),
    ...configurationLines('Now runs:', mended),
    '',
    hasRegression ? 'There is a regression.' : 'There is no regression.',
  ].join('\n');
}

function describeDifference({ verdict, where, configurations, before, after }: Difference): string {
  const change = before > 0 ? ` (${after > before ? '+' : ''}${formatPercent(after / before - 1)})` : '';
  return `${verdict.padEnd(8)}${where}: ${formatNumber(before)} → ${formatNumber(after)}${change}, in ${counted(configurations, 'configuration')}`;
}

function configurationLines(title: string, configurations: readonly Configuration[]): string[] {
  return configurations.length === 0 ? [] : [title, ...listed(configurations.map(describeConfiguration))];
}

function listed(lines: readonly string[]): string[] {
  const more = lines.length > MOST_LISTED ? [`and ${lines.length - MOST_LISTED} more, which --json lists`] : [];
  return [...lines.slice(0, MOST_LISTED), ...more].map((line) => `  ${line}`);
}
