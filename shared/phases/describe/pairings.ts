import { sum } from '../../numerics/statistics';
import { dot } from '../../numerics/vectors';
import type { Fingerprint, Pairing } from '../../study/phases';
import type { Table } from '../series';

const MOST_PAIRINGS = 5;
const MOST_CANDIDATES = 300;
const MOST_CONTENTION = 0.25;

/**
 * The pairs of traces least likely to want the same resource at once, each trace in one pair at most.
 * Nothing is assumed about when each would start, so any phase of one may meet any phase of the other.
 */
export function pairingsOf(fingerprints: readonly Fingerprint[], demands: Table): Pairing[] {
  if (sum(demands.flat()) === 0) return [];
  const clashes = demands.map((own) =>
    demands.map((other) => Math.max(...own.map((demand, at) => demand * other[at]))),
  );
  const candidates = fingerprints.filter((_, at) => at % Math.ceil(fingerprints.length / MOST_CANDIDATES) === 0);
  const pairs = candidates.flatMap((first, at) => {
    const exposure = clashes.map((row) => dot(row, first.shares));
    return candidates
      .slice(at + 1)
      .map((second): Pairing => ({ traces: [first.trace, second.trace], contention: dot(exposure, second.shares) }));
  });
  const chosen: Pairing[] = [];
  for (const pair of pairs.sort((left, right) => left.contention - right.contention)) {
    if (pair.contention > MOST_CONTENTION || chosen.length === MOST_PAIRINGS) break;
    if (!chosen.some(({ traces }) => traces.some((trace) => pair.traces.includes(trace)))) chosen.push(pair);
  }
  return chosen;
}
