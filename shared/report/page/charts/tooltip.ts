import * as Plot from '@observablehq/plot';
import { MUTED } from './colours';

/** Shows the `title` of the datum nearest the pointer, by both axes unless one is named. */
export function tooltip(
  data: Plot.Data,
  options: Plot.TipOptions & Plot.PointerOptions,
  along?: 'x' | 'y',
): Plot.Markish {
  const pointer = along ? { x: Plot.pointerX, y: Plot.pointerY }[along] : Plot.pointer;
  return Plot.tip(data, pointer({ lineHeight: 1.35, lineWidth: 28, stroke: MUTED, ...options }));
}
