import { sum } from '../../numerics/statistics';
import { dot } from '../../numerics/vectors';
import type { Fingerprint, Neighbour, Pairing } from '../../study/phases';
import type { NumberTable } from '../base/series';
import type { Readings } from '../readings/readings';

type Shares = Omit<Fingerprint, 'neighbours'>;

const NEIGHBOURS = 3;
/** With more traces than this, neighbours are sought only this far each way in the order of their shares. */
const SEARCH_REACH = 2000;

/** One for each trace that has rows. */
export function fingerprintsOf(readings: Readings, labels: Int32Array, phaseCount: number): Fingerprint[] {
  const all = readings.traces.flatMap(({ name, from, to }): Shares[] => {
    const seconds = new Array<number>(phaseCount).fill(0);
    for (let row = from; row < to; row++) seconds[labels[row]] += readings.rowSeconds[row];
    const total = sum(seconds);
    return total > 0 ? [{ trace: name, shares: seconds.map((part) => part / total) }] : [];
  });
  const sorted = all.toSorted(
    (left, right) => left.shares.map((share, at) => share - right.shares[at]).find(Boolean) ?? 0,
  );
  const places = new Map(sorted.map((entry, place) => [entry, place]));
  return all.map((entry) => {
    const place = places.get(entry) ?? 0;
    const candidates = sorted.slice(Math.max(0, place - SEARCH_REACH), place + SEARCH_REACH);
    return { ...entry, neighbours: nearest(entry, candidates) };
  });
}

/** The distance is the total variation, which is the share of the time that would have to change phase. */
function nearest(own: Shares, candidates: readonly Shares[]): Neighbour[] {
  let found: Neighbour[] = [];
  for (const other of candidates) {
    let distance = 0;
    for (let phase = 0; phase < own.shares.length; phase++)
      distance += Math.abs(own.shares[phase] - other.shares[phase]) / 2;
    if (other === own || (found.length === NEIGHBOURS && distance >= found[NEIGHBOURS - 1].distance)) continue;
    found = [...found, { trace: other.trace, distance }]
      .sort((left, right) => left.distance - right.distance)
      .slice(0, NEIGHBOURS);
  }
  return found;
}

const MOST_PAIRINGS = 5;
const MOST_CANDIDATES = 300;
const MOST_CONTENTION = 0.25;

/**
 * The pairs of traces least likely to want the same resource at once, each trace in one pair at most.
 * Nothing is assumed about when each would start, so any phase of one may meet any phase of the other.
 */
export function pairingsOf(fingerprints: readonly Fingerprint[], demands: NumberTable): Pairing[] {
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
