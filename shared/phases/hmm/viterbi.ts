import type { Span } from '../base/series';
import type { Chain } from './hmm';
import type { Trellis } from './observations';

/** The likeliest state at each step, run by run. There are at most 256 states. */
export function viterbi(chain: Chain, logLikelihoods: Trellis, runs: readonly Span[]): Int32Array {
  const { values, stride } = logLikelihoods;
  const states = chain.logStart.length;
  const transitions = Float64Array.from(chain.logTransition.flat());
  const cheapestEntry = Float64Array.from(chain.logStart, (_, to) =>
    Math.max(...chain.logTransition.map((row, from) => (from === to ? Number.NEGATIVE_INFINITY : row[to]))),
  );
  const path = new Int32Array(runs.at(-1)?.to ?? 0);
  const cameFrom = new Uint8Array(path.length * states);
  let scores = new Float64Array(states);
  let next = new Float64Array(states);
  for (const run of runs) {
    for (let state = 0; state < states; state++)
      scores[state] = chain.logStart[state] + values[run.from * stride + state];
    for (let step = run.from + 1; step < run.to; step++) {
      const leader = bestState(scores);
      for (let to = 0; to < states; to++) {
        let source = to;
        let best = scores[to] + transitions[to * states + to];
        // No switch beats the leader's by the cheapest entry, so a sticky chain needs no search.
        const bound = scores[leader] + cheapestEntry[to];
        for (let tried = 0, from = leader; best < bound && tried < states; tried++, from = (from + 1) % states) {
          const score = scores[from] + transitions[from * states + to];
          if (score > best) {
            best = score;
            source = from;
          }
        }
        next[to] = best + values[step * stride + to];
        cameFrom[step * states + to] = source;
      }
      const spare = scores;
      scores = next;
      next = spare;
    }
    path[run.to - 1] = bestState(scores);
    for (let step = run.to - 1; step > run.from; step--) path[step - 1] = cameFrom[step * states + path[step]];
  }
  return path;
}

/** Unlike `indexOfLargest`, this gives a state even when every score is minus infinity. */
function bestState(values: ArrayLike<number>): number {
  let largest = 0;
  for (let index = 1; index < values.length; index++) if (values[index] > values[largest]) largest = index;
  return largest;
}
