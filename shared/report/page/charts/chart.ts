import * as Plot from '@observablehq/plot';
import { MUTED } from '../ui/colours';

const LEAST_WIDTH_PX = 220;

/** Room for a numbered and named axis on the left, and one along the bottom. */
export const AXIS_MARGINS = { marginLeft: 52, marginBottom: 40, marginTop: 26 };

type Drawing = (width: number) => Plot.PlotOptions;

/** A plot that is drawn at the width it is given, and again when that changes, so that its text keeps its size. */
export class Chart extends HTMLElement {
  private drawnWidth = 0;

  /** `description` is read out in place of the chart. */
  constructor(
    description: string,
    private readonly drawing: Drawing,
  ) {
    super();
    this.role = 'img';
    this.ariaLabel = description;
  }

  connectedCallback(): void {
    addEventListener('resize', this.draw);
    this.draw();
  }

  disconnectedCallback(): void {
    removeEventListener('resize', this.draw);
  }

  private readonly draw = (): void => {
    const width = Math.max(this.clientWidth, LEAST_WIDTH_PX);
    if (width === this.drawnWidth) return;
    this.drawnWidth = width;
    this.replaceChildren(Plot.plot({ width, ...this.drawing(width) }));
  };
}

/** Shows the `title` of the datum nearest the pointer, by both axes unless one is named. */
export function tooltip(
  data: Plot.Data,
  options: Plot.TipOptions & Plot.PointerOptions,
  along?: 'x' | 'y',
): Plot.Markish {
  const pointer = along ? { x: Plot.pointerX, y: Plot.pointerY }[along] : Plot.pointer;
  return Plot.tip(data, pointer({ lineHeight: 1.35, lineWidth: 28, stroke: MUTED, ...options }));
}
