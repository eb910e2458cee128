import { mean } from '../numerics/statistics';
import { type Configuration, describeConfiguration } from '../space/dimension';
import { counted, formatNumber } from '../text/quantities';
import { listed } from '../text/wording';
import { changeOf, gapOfPairs, type PairedValues } from '../verdicts/change';

const DIGITS = [2, 3, 4];

/**
 * "1.8× today's rps (90%: 1.6 to 2.0)", or a difference where some value is zero or negative. It has no interval when
 * every pair agrees, as they do on a cost. Undefined for fewer than two pairs.
 */
export function describeGain(objective: string, values: readonly PairedValues[]): string | undefined {
  const gap = gapOfPairs(values);
  if (!gap) return undefined;
  const { change, low, high } = changeOf(gap);
  const unit = gap.scale === 'relative' ? mean(values.map(({ before }) => Math.abs(before))) : 1;
  const [middle, from, to] =
    gap.scale === 'log'
      ? formatRatios([change, low, high].map((each) => 1 + each))
      : [change, low, high].map((each) => signed(each * unit));
  const interval = from === to ? '' : ` (90%: ${from} to ${to})`;
  return gap.scale === 'log'
    ? `${middle}× today's ${objective}${interval}`
    : `${middle} on today's ${objective}${interval}`;
}

/** What a model expects, which has no interval that could be trusted. */
export function describeExpectedGain(objective: string, { before, after }: PairedValues): string {
  if (before > 0 && after > 0) return `${formatRatios([after / before])[0]}× today's ${objective}`;
  return `${signed(after - before)} on today's ${objective}`;
}

/** "2 of 24 settings". */
export function countChanges(changes: Configuration, settings: number): string {
  return `${Object.keys(changes).length} of ${counted(settings, 'setting')}`;
}

export function listChanges(changes: Configuration): string {
  return listed(
    Object.entries(changes).map(([name, value]) => describeConfiguration({ [name]: value })),
    ' ',
  );
}

/** With as few digits as keep the ratios apart from each other, and from 1. */
function formatRatios(ratios: readonly number[]): string[] {
  const distinct = (digits: number): number => new Set([1, ...ratios].map((ratio) => ratio.toPrecision(digits))).size;
  const digits = DIGITS.find((each) => distinct(each) === distinct(DIGITS[DIGITS.length - 1]));
  return ratios.map((ratio) => (ratio >= 10 || ratio < 0.001 ? formatNumber(ratio) : ratio.toPrecision(digits)));
}

function signed(value: number): string {
  return `${value > 0 ? '+' : ''}${formatNumber(value)}`;
}
