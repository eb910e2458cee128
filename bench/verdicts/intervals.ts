import { Random } from '../../shared/numerics/random';
import { formatPercent } from '../../shared/text/quantities';
import { changeOf, type Gap, gapOfPairs } from '../../shared/verdicts/change';
import { markdownRow, markdownTable } from '../markdown';
import { replay } from './noise';
import { type PartInput, seedsUpTo } from './part';

const PAIR_COUNTS = [2, 3, 5, 8, 20, 50];

/** How often the 90% interval of a fixed number of pairs holds the true change. */
export function intervals({ recordings, seeds = 2000 }: PartInput): void {
  console.log(markdownTable(['The 90% interval holds', ...PAIR_COUNTS.map((count) => `${count} pairs`)]));
  for (const recording of recordings) {
    const shares = PAIR_COUNTS.map((count) => {
      const held = seedsUpTo(seeds).filter((seed) => {
        const [noise, random] = [replay(recording, seed), new Random(seed, 'order')];
        const pairs = Array.from({ length: count }, () => random.shuffle([noise(), noise()]));
        const { low, high } = changeOf(gapOfPairs(pairs.map(([before, after]) => ({ before, after }))) as Gap);
        return low <= 0 && high >= 0;
      });
      return formatPercent(held.length / seeds);
    });
    console.log(markdownRow([recording.name, ...shares]));
  }
}
