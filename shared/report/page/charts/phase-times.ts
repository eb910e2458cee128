import * as Plot from '@observablehq/plot';
import { sum } from '../../../numerics/statistics';
import type { Dimension, Value } from '../../../space/dimension';
import { formatSeconds } from '../../../text/quantities';
import { BLACK, CARD, phaseColour, phaseKey } from '../ui/colours';
import { tipOf } from '../ui/wording';
import { numberAxis, stopsAxis } from './axes';
import { Chart, tooltip } from './chart';

const MARGIN_PX = 52;
/** A bar's part carries its key when it is at least this share of the tallest bar. */
const LEAST_KEYED_SHARE = 0.07;

interface PhaseTimes {
  readonly dimension: Dimension;
  readonly phases: readonly string[];
  /** With the seconds in each phase. */
  readonly stops: readonly { readonly at: Value; readonly seconds: readonly number[] }[];
}

export function phaseTimesChart({ dimension, phases, stops }: PhaseTimes): Chart {
  const parts = stops.flatMap(({ at, seconds }, x) =>
    seconds.map((own, phase) => {
      const y1 = sum(seconds.slice(0, phase));
      const tip = tipOf(
        `${dimension.name}=${at}`,
        `${phases[phase]}: ${formatSeconds(own)} of ${formatSeconds(sum(seconds))}`,
      );
      return { x, y: y1 + own / 2, x1: x - 0.36, x2: x + 0.36, y1, y2: y1 + own, phase, tip };
    }),
  );
  const tallest = Math.max(0, ...parts.map(({ y2 }) => y2));
  const keyed = parts.filter(({ y1, y2 }) => y2 - y1 >= LEAST_KEYED_SHARE * tallest);
  return new Chart(`Time in each phase against ${dimension.name}`, (width) => {
    const bottom = stopsAxis(
      dimension.name,
      stops.map(({ at }) => at),
      width - MARGIN_PX,
    );
    return {
      ...bottom,
      height: 260 + bottom.marginBottom,
      marginLeft: MARGIN_PX,
      marginTop: 26,
      y: numberAxis('seconds', [0, tallest]),
      color: { type: 'identity' },
      marks: [
        Plot.rect(parts, {
          x1: 'x1',
          x2: 'x2',
          y1: 'y1',
          y2: 'y2',
          fill: ({ phase }) => phaseColour(phase),
          stroke: CARD,
        }),
        Plot.text(keyed, { x: 'x', y: 'y', text: ({ phase }) => phaseKey(phase), fill: BLACK }),
        tooltip(parts, { x: 'x', y: 'y', maxRadius: 200, title: 'tip' }),
      ],
    };
  });
}
