import { sum } from './statistics';

/** A seeded generator (sfc32). Each label gives an independent stream: `new Random(seed, 'round', 3)`. */
export class Random {
  private a = 0x9e3779b9;
  private b = 0x243f6a88;
  private c = 0xb7e15162;
  private counter = 1;

  constructor(seed: number, ...labels: readonly (string | number)[]) {
    for (const character of [seed, ...labels].join('\0')) {
      this.a ^= character.charCodeAt(0);
      this.bits();
      this.bits();
    }
    for (let warmup = 0; warmup < 12; warmup++) this.bits();
  }

  /** 32 random bits, unsigned. */
  bits(): number {
    const output = (this.a + this.b + this.counter) | 0;
    this.counter = (this.counter + 1) | 0;
    this.a = this.b ^ (this.b >>> 9);
    this.b = (this.c + (this.c << 3)) | 0;
    this.c = (((this.c << 21) | (this.c >>> 11)) + output) | 0;
    return output >>> 0;
  }

  /** Uniform in [0, 1). */
  uniform(): number {
    return (this.bits() + (this.bits() >>> 11) / 2 ** 21) / 2 ** 32;
  }

  /** A whole number in [0, limit). */
  below(limit: number): number {
    return Math.floor(this.uniform() * limit);
  }

  /** Standard normal, by Box and Muller's transform. */
  normal(): number {
    return Math.sqrt(-2 * Math.log(1 - this.uniform())) * Math.cos(2 * Math.PI * this.uniform());
  }

  /** Up to `count` of the items, without replacement, in random order. */
  sample<Item>(items: readonly Item[], count: number): Item[] {
    const pool = [...items];
    const taken = Math.min(count, pool.length);
    for (let next = 0; next < taken; next++) {
      const chosen = next + this.below(pool.length - next);
      [pool[next], pool[chosen]] = [pool[chosen], pool[next]];
    }
    return pool.slice(0, taken);
  }

  shuffle<Item>(items: readonly Item[]): Item[] {
    return this.sample(items, items.length);
  }
}

/** An index, with a chance in proportion to its weight. */
export function drawByWeight(weights: Float64Array | readonly number[], random: Random): number {
  let remaining = random.uniform() * sum(weights);
  let index = 0;
  while (index < weights.length - 1 && remaining >= weights[index]) remaining -= weights[index++];
  return index;
}
