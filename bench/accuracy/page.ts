import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as Plot from '@observablehq/plot';
import { parseHTML } from 'linkedom';
import { extent } from '../../shared/numerics/statistics';

const DOCS = join(__dirname, '../../../docs');
const PANEL_WIDTH = 225;
const PANEL_HEIGHT = 190;
const LEGEND_HEIGHT = 30;
const LEGEND_SPACING = 120;
/** Okabe and Ito's, which colour-blind readers can tell apart. */
const COLOURS: Readonly<Record<string, string>> = {
  dta: '#0072b2',
  'dta-paper': '#d55e00',
  uniform: '#009e73',
  uncertainty: '#cc79a7',
  panic: '#e69f00',
  UNI: '#666666',
};

export interface Dot {
  readonly panel: string;
  readonly series: string;
  readonly x: number;
  readonly y: number;
}

export interface Chart {
  readonly name: string;
  readonly xLabel: string;
  readonly yLabel: string;
  readonly yScale: 'linear' | 'log';
  readonly dots: readonly Dot[];
}

/** One part of the benchmark, as it stands in docs/benchmarks.md. */
export interface Section {
  readonly paragraphs: readonly string[];
  readonly chart?: Chart;
}

export function percent(fraction: number): string {
  return `${Math.round(100 * fraction) + 0}%`;
}

export function times(ratio: number): string {
  return `${ratio.toFixed(2)}×`;
}

/** Replaces what stands between the section's two marks. */
export function publish(name: string, { paragraphs, chart }: Section): void {
  const file = join(DOCS, 'benchmarks.md');
  const [opening, closing] = [`<!-- accuracy:${name} -->`, `<!-- /accuracy:${name} -->`];
  const page = readFileSync(file, 'utf8');
  if (!page.includes(opening) || !page.includes(closing)) throw new Error(`${file} lacks ${opening} or ${closing}.`);
  const figure = chart ? [`![${chart.yLabel} against ${chart.xLabel}](plots/${chart.name}.svg)`] : [];
  const [before, after] = [page.slice(0, page.indexOf(opening)), page.slice(page.indexOf(closing))];
  writeFileSync(file, [before + opening, ...paragraphs, ...figure, after].join('\n\n'));
  if (!chart) return;
  mkdirSync(join(DOCS, 'plots'), { recursive: true });
  writeFileSync(join(DOCS, 'plots', `${chart.name}.svg`), drawChart(chart));
}

/** Panels side by side, each with its own axes, under one legend. */
function drawChart(chart: Chart): string {
  const panels = [...new Set(chart.dots.map(({ panel }) => panel))];
  const columns = Math.min(4, panels.length);
  const [width, height] = [columns * PANEL_WIDTH, LEGEND_HEIGHT + Math.ceil(panels.length / columns) * PANEL_HEIGHT];
  const legend = [...new Set(chart.dots.map(({ series }) => series))].map(
    (series, index) =>
      `<text x="${10 + index * LEGEND_SPACING}" y="18" font-size="13" fill="${COLOURS[series]}">● ${series}</text>`,
  );
  const drawn = panels.map((panel, index) => {
    const [left, top] = [(index % columns) * PANEL_WIDTH, LEGEND_HEIGHT + Math.floor(index / columns) * PANEL_HEIGHT];
    return `<g transform="translate(${left} ${top})">${drawPanel(chart, panel)}</g>`;
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="sans-serif" color="#222">`,
    '<rect width="100%" height="100%" fill="white"/>',
    ...legend,
    ...drawn,
    '</svg>\n',
  ].join('\n');
}

function drawPanel({ dots, xLabel, yLabel, yScale }: Chart, panel: string): string {
  const own = dots.filter((dot) => dot.panel === panel);
  const colourOf = ({ series }: Dot): string => COLOURS[series];
  const yTicks = yScale === 'log' ? logTicks(own) : 4;
  return Plot.plot({
    document: parseHTML('<html></html>').document,
    width: PANEL_WIDTH,
    height: PANEL_HEIGHT,
    marginTop: 24,
    marginLeft: 56,
    marginBottom: 36,
    color: { type: 'identity' },
    x: { label: xLabel, labelAnchor: 'center', labelArrow: false, ticks: 4, tickFormat: String, inset: 6 },
    y: { type: yScale, inset: 6 },
    marks: [
      Plot.gridY({ ticks: yTicks }),
      Plot.axisY({ ticks: yTicks, text: (tick: number) => String(tick), label: yLabel, labelArrow: false }),
      Plot.text([panel], { frameAnchor: 'top-right', dy: -20, fontSize: 11, fontWeight: 'bold' }),
      Plot.line(own, { x: 'x', y: 'y', z: 'series', stroke: colourOf }),
      Plot.dot(own, { x: 'x', y: 'y', fill: colourOf, r: 2.5 }),
    ],
  }).outerHTML;
}

/** Plot leaves a logarithmic axis without labels when it spans less than a power of ten. */
function logTicks(dots: readonly Dot[]): number[] {
  const [low, high] = extent(dots.map(({ y }) => y));
  return [0.05, 0.35, 0.65, 0.95].map((fraction) => Number((low * (high / low) ** fraction).toPrecision(2)));
}
