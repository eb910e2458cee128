import * as Plot from '@observablehq/plot';
import { BAD, CARD, INK } from '../ui/colours';
import { figure } from '../ui/wording';
import type { Limit } from '../view/goal';

/** "at most 58". */
export function describeLimit({ operator, value }: Limit): string {
  return `${{ '<=': 'at most', '<': 'under', '>=': 'at least', '>': 'over' }[operator]} ${figure(value)}`;
}

/** A labelled line across the chart for each limit on the quantity that lies along `axis`. */
export function limitMarks(limits: readonly Limit[], axis: 'x' | 'y'): Plot.Markish {
  if (limits.length === 0) return null;
  const line = { [axis]: 'value', stroke: BAD, strokeDasharray: '6 3', strokeWidth: 1.5, ariaDescription: 'limit' };
  const label = { [axis]: 'value', text: describeLimit, fill: BAD, stroke: CARD, fontWeight: 600 };
  return axis === 'x'
    ? [Plot.ruleX(limits, line), Plot.text(limits, { ...label, frameAnchor: 'top', textAnchor: 'end', dx: -5 })]
    : [Plot.ruleY(limits, line), Plot.text(limits, { ...label, frameAnchor: 'left', dx: 4, dy: -8 })];
}

export interface Landmark {
  readonly x: number;
  readonly y: number;
  readonly label: string;
}

/** Rings the answer and today's configuration. Their labels go on opposite sides, since they may be neighbours. */
export function landmarkMarks(landmarks: readonly Landmark[]): Plot.Markish {
  const place = { x: 'x', y: 'y' };
  return landmarks.map((landmark, index) => [
    Plot.dot([landmark], { ...place, r: 8, stroke: INK }),
    Plot.text([landmark], { ...place, text: 'label', dy: index ? 18 : -18, fill: INK, stroke: CARD, fontWeight: 600 }),
  ]);
}
