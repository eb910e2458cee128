import * as Plot from '@observablehq/plot';
import { followTips, hasTips, hideTip } from './tips';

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
    followTips(this);
  }

  connectedCallback(): void {
    addEventListener('resize', this.draw);
    this.draw();
  }

  disconnectedCallback(): void {
    removeEventListener('resize', this.draw);
    hideTip();
  }

  private readonly draw = (): void => {
    const width = Math.max(this.clientWidth, LEAST_WIDTH_PX);
    if (width === this.drawnWidth) return;
    this.drawnWidth = width;
    const plot = Plot.plot({ width, ...this.drawing(width) });
    this.replaceChildren(plot);
    if (hasTips(plot)) this.tabIndex = 0;
  };
}
