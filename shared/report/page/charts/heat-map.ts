import * as Plot from '@observablehq/plot';
import { extent } from '../../../numerics/statistics';
import { indexesBelow } from '../../../numerics/vectors';
import { SAMPLE_STATUSES } from '../../../study/sample';
import { formatNumber } from '../../../text/quantities';
import { BLACK, LINE, MUTED, WHITE } from '../ui/colours';
import { figure, tipOf } from '../ui/wording';
import { isMiss, STANDING_WORDS } from '../view/goal';
import { bordersOf, type Edge, type Grid, type GridCell, goalOutline, regionCorners, regionLetter } from '../view/grid';
import { fewSettings } from '../view/sample-words';
import { indexAxis, isLogarithmic, numberAxis, rounded, sideLabels, stopsAxis, tick } from './axes';
import { Chart } from './chart';
import { STATUS_SYMBOLS } from './status-marks';
import { tooltip } from './tips';

const BOUNDS = {
  x1: ({ column }: GridCell) => column - 0.5,
  x2: ({ column }: GridCell) => column + 0.5,
  y1: ({ row }: GridCell) => row - 0.5,
  y2: ({ row }: GridCell) => row + 0.5,
};
const CENTRE = { x: 'column', y: 'row' };
const HALO = { fill: WHITE, stroke: BLACK, strokeWidth: 3, strokeOpacity: 0.7 };
const LEGEND_STEPS = 60;
const MOST_SPACING_PX = 13;
/** A dot is at its largest only for at least this many. */
const FEW_SAMPLES = 8;
/** On a linear scale, one slow corner would leave the rest of the map in one colour. */
const LOGARITHMIC_RATIO = 6;

/** A cell is faded when it is likely to fail, or misses a goal that the grid was judged by. */
function isFaded({ runs, standing }: GridCell): boolean {
  return standing ? isMiss(standing) || (standing === 'elsewhere' && !runs) : !runs;
}

/** It outlines the area that meets the goal if the grid was judged by one, and otherwise the regions. */
export function heatMap(metric: string, grid: Grid, choose: (cell: GridCell) => void): Chart {
  const { across, up, cells } = grid;
  const rowPx = Math.min(64, Math.max(18, 400 / up.stops.length));
  return new Chart(`Predicted ${metric} by ${across.dimension.name} and ${up.dimension.name}`, (width) => {
    const side = sideLabels(up.stops.map(tick), 0.25 * width);
    const bottom = stopsAxis(across.dimension.name, across.stops, width - side.marginPx);
    const hasRoom = (width - side.marginPx) / across.stops.length >= 56 && rowPx >= 38;
    return {
      ...bottom,
      height: 28 + rowPx * up.stops.length + bottom.marginBottom,
      marginTop: 28,
      marginLeft: side.marginPx,
      marginRight: 2,
      y: { ...indexAxis(up.dimension.name, side.labels), labelAnchor: 'top' },
      color: colourScale(grid),
      marks: [
        Plot.rect(cells, { ...BOUNDS, fill: LINE, fillOpacity: 0.5, inset: 1 }),
        Plot.rect(cells, {
          ...BOUNDS,
          fill: 'value',
          fillOpacity: (cell) => (isFaded(cell) ? 0.25 : 1),
          shapeRendering: 'crispEdges',
        }),
        hatching(cells.filter((cell) => cell.value !== undefined && isFaded(cell))),
        hasRoom ? valueLabels(grid) : null,
        cells.some(({ standing }) => standing) ? edgeMarks(goalOutline(grid), 'meets the goal') : regionMarks(grid),
        sampleMarks(
          cells,
          hasRoom ? 9 : 0,
          Math.min(MOST_SPACING_PX, (width - side.marginPx) / across.stops.length / 4),
        ),
        tooltip(cells, {
          ...CENTRE,
          maxRadius: 400,
          rowLength: across.stops.length,
          choose,
          title: (cell) => describeCell(metric, grid, cell),
        }),
      ],
    };
  });
}

/** The heat map's colours, as a strip. */
export function heatMapLegend(metric: string, grid: Grid): Chart {
  const color = colourScale(grid);
  const [low, high] = color.domain;
  const at = (step: number): number =>
    color.type === 'log' ? low * (high / low) ** (step / LEGEND_STEPS) : low + ((high - low) * step) / LEGEND_STEPS;
  return new Chart(`Colours: ${metric} from ${figure(low)} to ${figure(high)}`, (width) => ({
    width: Math.min(width, 380),
    height: 50,
    margin: 0,
    marginLeft: 12,
    marginRight: 12,
    marginBottom: 38,
    x: {
      ...numberAxis(metric, color.domain, LOGARITHMIC_RATIO),
      domain: color.domain,
      grid: false,
      labelAnchor: 'left',
    },
    color,
    marks: [
      Plot.rect(indexesBelow(LEGEND_STEPS), {
        x1: at,
        x2: (step) => at(step + 1),
        fill: at,
        shapeRendering: 'crispEdges',
      }),
    ],
  }));
}

function colourScale({ cells }: Grid): Plot.ScaleOptions & { domain: number[] } {
  const values = cells.flatMap(({ value }) => value ?? []);
  const [low, high] = extent(values);
  const room = high - low > 1e-6 * Math.abs(high) ? 0 : 0.05 * (Math.abs(high) || 1);
  return {
    type: isLogarithmic(values, LOGARITHMIC_RATIO) ? 'log' : 'linear',
    scheme: 'viridis',
    domain: [low - room, high + room],
  };
}

/** Viridis is dark in its lower half and light in its upper. */
function valueLabels(grid: Grid): Plot.Markish {
  const { type, domain } = colourScale(grid);
  const middle = type === 'log' ? Math.sqrt(domain[0] * domain[1]) : (domain[0] + domain[1]) / 2;
  const fill = (cell: GridCell): string =>
    isFaded(cell) ? 'currentColor' : Number(cell.value) > middle ? BLACK : WHITE;
  const text = ({ value, standIn }: GridCell): string => `${rounded(Number(value))}${standIn ? '*' : ''}`;
  const cells = grid.cells.filter(({ value }) => value !== undefined);
  return Plot.text(cells, { ...CENTRE, dy: -7, text, fill: { value: fill, scale: null } });
}

/** In the dark theme a faded cell could be taken for a low value. */
function hatching(cells: readonly GridCell[]): Plot.Markish {
  const pattern = (): SVGElement => {
    const defs = document.createElementNS('http://www.w3.org/2000/svg', 'defs');
    defs.innerHTML = `<pattern id="hatch" width="8" height="8" patternUnits="userSpaceOnUse" patternTransform="rotate(45)"><rect width="1" height="8" fill="${MUTED}" opacity="0.35"/></pattern>`;
    return defs;
  };
  return [pattern, Plot.rect(cells, { ...BOUNDS, fill: 'url(#hatch)' })];
}

function edgeMarks(edges: readonly Edge[], ariaDescription: string): Plot.Markish {
  const ends = { x1: 'x1', x2: 'x2', y1: 'y1', y2: 'y2', strokeLinecap: 'square' };
  return [
    Plot.link(edges, { ...ends, stroke: BLACK, strokeWidth: 5, strokeOpacity: 0.8 }),
    Plot.link(edges, { ...ends, stroke: WHITE, strokeWidth: 2, ariaDescription }),
  ];
}

function regionMarks(grid: Grid): Plot.Markish {
  return [
    edgeMarks(bordersOf(grid), 'regions'),
    Plot.text(regionCorners(grid), {
      ...HALO,
      x: BOUNDS.x1,
      y: BOUNDS.y2,
      dx: 9,
      dy: 10,
      fontWeight: 700,
      fontSize: 13,
      text: ({ region }: GridCell) => regionLetter(region),
    }),
  ];
}

/** Each status has its own shape, and its own place in a cell so that none hides another. */
function sampleMarks(cells: readonly GridCell[], dy: number, spacingPx: number): Plot.Markish {
  const fullest = Math.max(FEW_SAMPLES, ...cells.map(({ counts }) => counts.ok));
  const radius = ({ counts }: GridCell): number => 2 + 4 * Math.sqrt(counts.ok / fullest);
  const present = SAMPLE_STATUSES.filter((status) => cells.some(({ counts }) => counts[status] > 0));
  return present.map((status, rank) => {
    const having = cells.filter(({ counts }) => counts[status] > 0);
    const place = { ...CENTRE, dy, dx: spacingPx * (rank - (present.length - 1) / 2) };
    if (status === 'ok')
      return Plot.dot(having, {
        ...place,
        r: { value: radius, scale: null },
        fill: WHITE,
        stroke: BLACK,
        strokeWidth: 1,
      });
    const shape = { ...place, symbol: STATUS_SYMBOLS[status], r: 3.5, strokeLinejoin: 'round' };
    if (status !== 'failed') return Plot.dot(having, { ...shape, fill: WHITE, stroke: BLACK, ariaDescription: status });
    return [
      Plot.dot(having, { ...shape, stroke: WHITE, strokeWidth: 4, strokeLinecap: 'round' }),
      Plot.dot(having, { ...shape, stroke: BLACK, strokeWidth: 1.6, ariaDescription: status }),
    ];
  });
}

function describeCell(metric: string, { across, up }: Grid, cell: GridCell): string {
  const { column, row, value, standIn, runs, region, standing, counts } = cell;
  const tally = SAMPLE_STATUSES.flatMap((status) =>
    counts[status] > 0 ? `${formatNumber(counts[status])} ${status}` : [],
  );
  return tipOf(
    `${across.dimension.name}=${across.stops[column]}`,
    `${up.dimension.name}=${up.stops[row]}`,
    standIn && `* with ${fewSettings(standIn)}`,
    value === undefined ? 'not in the space' : `${metric} ${figure(value)}`,
    value !== undefined && !runs && standing !== 'fails' && 'is likely to fail',
    standing ? STANDING_WORDS[standing] : region >= 0 && `region ${regionLetter(region)}`,
    tally.length > 0 && `samples: ${tally.join(', ')}`,
  );
}
