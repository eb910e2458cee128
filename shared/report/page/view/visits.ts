import type { ReducedTrace } from '../../reduce-traces';

/** Clocks are rounded, so buckets that touch may seem this far apart. */
const SLACK_SECONDS = 1e-5;

/** An unbroken stay in one phase, in seconds. */
export interface Visit {
  readonly from: number;
  readonly to: number;
  readonly phase: number;
}

export function isGap(endSeconds: number, nextSeconds: number): boolean {
  return nextSeconds - endSeconds > SLACK_SECONDS;
}

export function visitsOf({ buckets }: ReducedTrace): Visit[] {
  const visits: Visit[] = [];
  for (const [from, to, phase] of buckets) {
    const last = visits.at(-1);
    if (last?.phase === phase && !isGap(last.to, from)) visits[visits.length - 1] = { ...last, to };
    else visits.push({ from, to, phase });
  }
  return visits;
}

export function endOf({ buckets }: ReducedTrace): number {
  return buckets[buckets.length - 1][1];
}
