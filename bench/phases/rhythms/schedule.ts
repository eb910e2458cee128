import type { Random } from '../../../shared/numerics/random';

/** How fast the compressor and the writer are fed at a moment, as multiples of their mean rates. Each averages 1. */
export type Pace = (seconds: number) => readonly [compress: number, write: number];

export interface Visit {
  readonly label: string;
  readonly rows: number;
  readonly pace: Pace;
}

type Wave = (seconds: number) => number;

const square =
  (period: number, duty = 0.5): Wave =>
  (seconds) =>
    (seconds / period) % 1 < duty ? 1 / duty : 0;

/** Work that arrives at random: a new rate between 0 and 2 is drawn every `hold` seconds. */
function erratic(hold: number, random: Random): Wave {
  const rates: number[] = [];
  return (seconds) => {
    const at = Math.floor(seconds / hold);
    rates[at] ??= 2 * random.uniform();
    return rates[at];
  };
}

const paceOf =
  (compress: Wave, write: Wave): Pace =>
  (seconds) => [compress(seconds), write(seconds)];
const together = (wave: Wave): Pace => paceOf(wave, wave);
const inTurn = (wave: Wave): Pace => paceOf(wave, (seconds) => 2 - wave(seconds));

/** Periods are drawn anew for each trace, and are no multiple of the time between rows. */
function rhythmsOf(random: Random): Record<string, Record<string, Pace>> {
  const between = (low: number, high: number): number => low + (high - low) * random.uniform();
  const [fast, middle, slow, hold] = [between(0.15, 0.25), between(0.3, 0.45), between(0.6, 0.9), between(0.06, 0.12)];
  const period = {
    steady: together(() => 1),
    fast: together(square(fast)),
    slow: together(square(slow)),
    batches: together(square(middle, 0.2)),
    ramps: together((seconds) => 2 * ((seconds / slow) % 1)),
  };
  const correlation = {
    together: together(square(middle)),
    'in-turn': inTurn(square(middle)),
    'write-follows': paceOf(square(middle), (seconds) => square(middle)(seconds + 0.75 * middle)),
    'erratic-together': together(erratic(hold, random)),
    'erratic-apart': paceOf(erratic(hold, random), erratic(hold, random)),
  };
  return { period, correlation, mixed: { ...period, ...correlation } };
}

export const FAMILIES = ['period', 'correlation', 'mixed'] as const;
const VISIT_ROWS = [60, 130] as const;

/** Three or four of a family's rhythms, in rounds of a random order, until there are `rows` rows. */
export function scheduleOf(family: (typeof FAMILIES)[number], rows: number, random: Random): Visit[] {
  const chosen = random.shuffle(Object.entries(rhythmsOf(random)[family])).slice(0, random.uniform() < 0.5 ? 3 : 4);
  const visits: Visit[] = [];
  for (let total = 0; total < rows; ) {
    for (const [label, pace] of random.shuffle(chosen)) {
      if (total >= rows || label === visits.at(-1)?.label) continue;
      const length = Math.round(VISIT_ROWS[0] + (VISIT_ROWS[1] - VISIT_ROWS[0]) * random.uniform());
      visits.push({ label, pace, rows: length });
      total += length;
    }
  }
  return visits;
}
