import { Random } from '../../shared/numerics/random';
import { type Recording, recordingOf } from './noise';

const READINGS = 5000;

/** Each gives the logarithm of the next timing. They are kinds of noise that a recording may happen to lack. */
const KINDS: Readonly<Record<string, (random: Random) => (index: number) => number>> = {
  spikes: (random) => () => 0.02 * random.normal() - (random.uniform() < 0.1 ? 0.5 * Math.log(random.uniform()) : 0),
  'two speeds': (random) => () => 0.01 * random.normal() + (random.uniform() < 0.4 ? 0.2 : 0),
  wandering: (random) => {
    let level = 0;
    return () => {
      level = 0.98 * level + 0.04 * random.normal();
      return level + 0.02 * random.normal();
    };
  },
  bursts: (random) => {
    let isLoaded = false;
    return () => {
      if (random.uniform() < 0.1) isLoaded = !isLoaded;
      return isLoaded ? 0.6 + 0.15 * random.normal() : 0.02 * random.normal();
    };
  },
  'every second run': (random) => (index) => 0.02 * random.normal() + 0.1 * (index % 2),
  'every fourth run': (random) => (index) => 0.02 * random.normal() + (index % 4 === 0 ? 0.2 : 0),
  'coarse clock': (random) => () => Math.log(Math.round(10.3 + 0.4 * random.normal())),
  steady: (random) => () => 0.01 * random.normal(),
};

export function madeUpRecordings(): Recording[] {
  return Object.entries(KINDS).map(([name, kind]) => {
    const next = kind(new Random(1, name));
    return recordingOf(
      `made up: ${name}`,
      Array.from({ length: READINGS }, (_, index) => Math.exp(next(index))),
    );
  });
}
