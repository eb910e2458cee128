import { type PlotOptions, plot } from '@observablehq/plot';

const LEAST_WIDTH_PX = 220;

type Drawing = (width: number) => PlotOptions;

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
    this.replaceChildren(plot({ width, ...this.drawing(width) }));
  };
}
