import { clamp, mean } from '../numerics/statistics';
import { type Configuration, describeConfiguration } from '../space/dimension';
import { counted, formatNumber } from '../text/quantities';
import { listed } from '../text/wording';
import { changeOf, gapOfPairs, type PairedValues } from '../verdicts/change';

const DIGITS = [2, 3, 4];
const MOST_DECIMALS = 12;

/**
 * "1.8× today's rps (90%: 1.6 to 2.0)", or a difference where some value is zero or negative. It has no interval when
 * every pair agrees, as they do on a cost. Undefined for fewer than two pairs.
 */
export function describeGain(objective: string, values: readonly PairedValues[]): string | undefined {
  const gap = gapOfPairs(values);
  if (!gap) return undefined;
  const { change, low, high } = changeOf(gap);
  const unit = gap.scale === 'relative' ? mean(values.map(({ before }) => Math.abs(before))) : 1;
  const [from, middle, to] =
    gap.scale === 'log'
      ? formatRatios([low, change, high].map((each) => 1 + each))
      : [low, change, high].map((each) => signed(each * unit));
  const interval = from === to ? '' : ` (90%: ${from} to ${to})`;
  return gap.scale === 'log'
    ? `${middle}× today's ${objective}${interval}`
    : `a change of ${middle} in today's ${objective}${interval}`;
}

/** What a model expects, which has no interval that could be trusted. */
export function describeExpectedGain(objective: string, { before, after }: PairedValues): string {
  if (before > 0 && after > 0) return `${formatRatios([after / before])[0]}× today's ${objective}`;
  return `a change of ${signed(after - before)} in today's ${objective}`;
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

/** Ascending ratios, with as few decimals as keep them apart from each other, and the outer ones from 0 and 1. */
function formatRatios(ratios: readonly number[]): string[] {
  const magnitude = Math.floor(Math.log10(ratios[ratios.length >> 1]));
  const written = (values: readonly number[], digits: number): string[] =>
    values.map((value) => value.toFixed(clamp(digits - 1 - magnitude, 0, MOST_DECIMALS)));
  const distinct = (digits: number): number =>
    new Set(written(ratios, digits)).size + new Set(written([0, 1, ratios[0], ratios[ratios.length - 1]], digits)).size;
  return written(ratios, DIGITS.find((digits) => distinct(digits) === distinct(DIGITS[DIGITS.length - 1])) as number);
}

function signed(value: number): string {
  return `${value > 0 ? '+' : ''}${formatNumber(value)}`;
}
