import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Random } from '../../shared/numerics/random';
import { geometricMean } from '../../shared/numerics/statistics';

/** One fixed job, timed again and again. */
export interface Recording {
  readonly name: string;
  /** Each timing over their geometric mean, in order. */
  readonly factors: readonly number[];
}

/** Every CSV file in `folder`/noise. The timings are its last column, under an optional header. */
export function readRecordings(folder: string): Recording[] {
  const noise = join(folder, 'noise');
  const files = readdirSync(noise).filter((file) => file.endsWith('.csv'));
  if (files.length === 0) throw new Error(`${noise} holds no CSV file.`);
  return files.sort().map((file) => {
    const lines = readFileSync(join(noise, file), 'utf8').split('\n');
    const timings = lines.map((line) => Number(line.split(',').at(-1))).filter((timing) => timing > 0);
    if (timings.length < 2) throw new Error(`${join(noise, file)} has no timings in its last column.`);
    return recordingOf(basename(file, '.csv'), timings);
  });
}

export function recordingOf(name: string, timings: readonly number[]): Recording {
  const typical = geometricMean(timings);
  return { name, factors: timings.map((timing) => timing / typical) };
}

/**
 * The noise of one trial. Each call gives the next factor, from a start that the seed chooses, so a study's nth run
 * meets the nth reading. After the last reading it goes back through them, since a jump to the first would be a
 * change that the machine never made.
 */
export function replay({ name, factors }: Recording, seed: number): () => number {
  let position = new Random(seed, 'replay', name).below(factors.length);
  return () => {
    const place = position++ % (2 * factors.length);
    return factors[Math.min(place, 2 * factors.length - 1 - place)];
  };
}
