import type { Estimate } from '../../../study/findings';
import { formatNumber } from '../../../text/quantities';

/** JSON turns what is not finite, such as a cost divided by zero, into null. */
export function figure(value: number | null | undefined): string {
  return typeof value === 'number' && Number.isFinite(value) ? formatNumber(value) : '–';
}

export function interval({ low, high }: Estimate): string {
  return `${figure(low)} to ${figure(high)}`;
}

/** The middle goes, since long names mostly differ at their ends. */
export function shorten(text: string, most: number): string {
  const letters = [...text];
  if (letters.length <= most) return text;
  const kept = Math.max(2, Math.floor(most) - 1);
  return `${letters.slice(0, Math.ceil(kept / 2)).join('')}…${letters.slice(-Math.floor(kept / 2)).join('')}`;
}

/** The lines of a tooltip. */
export function tipOf(...lines: (string | false | undefined)[]): string {
  return lines.filter(Boolean).join('\n');
}
