import { counted, formatNumber } from '../text/quantities';

export interface Size {
  readonly count: number;
  /** False when `count` is a seeded estimate. */
  readonly isExact: boolean;
  /** What is proved, given only when the estimate cannot be trusted to 20%. `most` is absent when no number holds it. */
  readonly bounds?: { readonly least: number; readonly most?: number };
}

/** "12 configurations", "about 3,000 configurations" or "at least 800 and at most 1,000,000 configurations". */
export function describeSize({ count, isExact, bounds }: Size): string {
  if (!bounds) return `${isExact ? '' : 'about '}${counted(count, 'configuration')}`;
  if (bounds.most === undefined) return `at least ${counted(bounds.least, 'configuration')}`;
  return `at least ${formatNumber(bounds.least)} and at most ${counted(bounds.most, 'configuration')}`;
}

/** Whether the space is known to have no more than `count` configurations. */
export function isAtMost({ count: size, isExact, bounds }: Size, count: number): boolean {
  return (isExact ? size : (bounds?.most ?? Infinity)) <= count;
}
