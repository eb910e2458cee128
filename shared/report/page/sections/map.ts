import * as Plot from '@observablehq/plot';
import { extent } from '../../../numerics/statistics';
import { indexesBelow } from '../../../numerics/vectors';
import { type Dimension, describeConfiguration } from '../../../space/dimension';
import { counted } from '../../../text/quantities';
import { indexAxis, isLogarithmic, numberAxis, rounded, sideLabels, stopsAxis, tick } from '../charts/axes';
import { Chart, tooltip } from '../charts/chart';
import { BLACK, LINE, WHITE } from '../ui/colours';
import { choice, live, nameOf, Signal } from '../ui/controls';
import { block, type Content, card, element, note, type Section } from '../ui/dom';
import { heldSettings, keyed } from '../ui/parts';
import { figure, tipOf } from '../ui/wording';
import { bordersOf, type Grid, type GridCell, gridOf, regionCorners, regionLetter } from '../view/grid';
import type { ModelView } from '../view/model-view';

export function mapSection(view: ModelView): Section | undefined {
  const { dimensions, metric, slice } = view;
  if (dimensions.length < 2) return undefined;
  const axes = dimensions.slice(0, 2).map((dimension) => new Signal(dimension));
  const [across, up] = axes;
  keepApart(across, up, dimensions);
  keepApart(up, across, dimensions);
  followImportance(axes, view);
  const draw = (): Content =>
    card(
      undefined,
      block('row', choice('Across', dimensions, across, nameOf), choice('Up', dimensions, up, nameOf)),
      live([metric, slice, ...axes], () => mapOf(view, [across.value, up.value])),
    );
  return { id: 'map', title: 'Map', draw };
}

/** Each metric opens on its own most important dimensions, unless the reader has chosen others. */
function followImportance(axes: readonly Signal<Dimension>[], view: ModelView): void {
  let defaults = view.dimensions;
  view.metric.onChange(() => {
    const isUntouched = axes.every(({ value }, rank) => value === defaults[rank]);
    defaults = view.dimensions;
    for (const [rank, axis] of axes.entries()) {
      if (isUntouched && axis.value !== defaults[rank]) axis.set(defaults[rank]);
    }
  });
}

/** When one axis takes the other's dimension, the other takes the most important one left. */
function keepApart(changed: Signal<Dimension>, other: Signal<Dimension>, dimensions: readonly Dimension[]): void {
  changed.onChange(() => {
    if (other.value === changed.value) other.set(dimensions[dimensions[0] === changed.value ? 1 : 0]);
  });
}

function mapOf(
  { model, predictor, metric, slice, findings, tableRows }: ModelView,
  axes: readonly Dimension[],
): Content {
  const { rules } = findings;
  const base = slice.value.having(axes);
  const grid =
    base && gridOf({ predictor, metric: metric.value, rules, samples: model.samples, tableRows }, base, axes);
  if (!grid?.cells.some(({ value }) => value !== undefined) || !base) {
    return note('These two dimensions make no valid configuration with the others as they are set under "What if".');
  }
  const regions = regionCorners(grid).map(({ region }) =>
    keyed(regionLetter(region), undefined, element('code', {}, rules[region].conditions.join(' and '))),
  );
  return [
    heatMap(metric.value, grid),
    block('columns', heatMapLegend(metric.value, grid), block('row', regions)),
    note(
      heldSettings(base.configuration, axes),
      grid.cells.some(({ standIn }) => standIn) &&
        'Where the table has no such row, a cell (*) shows the most similar one, which its tooltip names. ',
      'Dots are samples, whatever their other settings; larger ones are several.',
      grid.cells.some(({ otherCount }) => otherCount > 0) && ' Crosses did not end ok.',
      grid.cells.some(({ value, runs }) => value !== undefined && !runs) && ' Faded cells are likely to fail.',
      grid.cells.some(({ value }) => value === undefined) && ' Grey cells are not in the space.',
    ),
  ];
}

const BOUNDS = {
  x1: ({ column }: GridCell) => column - 0.5,
  x2: ({ column }: GridCell) => column + 0.5,
  y1: ({ row }: GridCell) => row - 0.5,
  y2: ({ row }: GridCell) => row + 0.5,
};
const CENTRE = { x: 'column', y: 'row' };
const HALO = { fill: WHITE, stroke: BLACK, strokeWidth: 3, strokeOpacity: 0.7 };
const LEGEND_STEPS = 60;
/** A dot is at its largest only for at least this many. */
const FEW_SAMPLES = 8;
/** On a linear scale, one slow corner would leave the rest of the map in one colour. */
const LOGARITHMIC_RATIO = 6;

function heatMap(metric: string, grid: Grid): Chart {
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
      marginRight: 0,
      y: { ...indexAxis(up.dimension.name, side.labels), labelAnchor: 'top' },
      color: colourScale(grid),
      marks: [
        Plot.rect(cells, { ...BOUNDS, fill: LINE, fillOpacity: 0.5, inset: 1 }),
        Plot.rect(cells, {
          ...BOUNDS,
          fill: 'value',
          fillOpacity: ({ runs }) => (runs ? 1 : 0.3),
          shapeRendering: 'crispEdges',
        }),
        hasRoom ? valueLabels(grid) : null,
        ...regionMarks(grid),
        ...sampleMarks(cells, hasRoom ? 9 : 0),
        tooltip(cells, { ...CENTRE, maxRadius: 400, title: (cell) => describeCell(metric, grid, cell) }),
      ],
    };
  });
}

/** The heat map's colours, as a strip. */
function heatMapLegend(metric: string, grid: Grid): Chart {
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
  const fill = ({ value = 0, runs }: GridCell): string => (runs ? (value > middle ? BLACK : WHITE) : 'currentColor');
  const text = ({ value, standIn }: GridCell): string => `${rounded(Number(value))}${standIn ? '*' : ''}`;
  const cells = grid.cells.filter(({ value }) => value !== undefined);
  return Plot.text(cells, { ...CENTRE, dy: -7, text, fill: { value: fill, scale: null } });
}

function regionMarks(grid: Grid): Plot.Markish[] {
  const ends = { x1: 'x1', x2: 'x2', y1: 'y1', y2: 'y2', strokeLinecap: 'square' };
  const borders = bordersOf(grid);
  return [
    Plot.link(borders, { ...ends, stroke: BLACK, strokeWidth: 4, strokeOpacity: 0.5 }),
    Plot.link(borders, { ...ends, stroke: WHITE, strokeWidth: 2 }),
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

function sampleMarks(cells: readonly GridCell[], dy: number): Plot.Markish[] {
  const fullest = Math.max(FEW_SAMPLES, ...cells.map(({ okCount }) => okCount));
  const radius = ({ okCount }: GridCell): number => 2 + 4 * Math.sqrt(okCount / fullest);
  const failing = cells.filter(({ otherCount }) => otherCount > 0);
  const cross = { ...CENTRE, dy, dx: dy * 1.6, symbol: 'times', r: 4 } as const;
  return [
    Plot.dot(
      cells.filter(({ okCount }) => okCount > 0),
      { ...CENTRE, dy, r: { value: radius, scale: null }, fill: WHITE, stroke: BLACK, strokeWidth: 1 },
    ),
    Plot.dot(failing, { ...cross, stroke: WHITE, strokeWidth: 4, strokeLinecap: 'round' }),
    Plot.dot(failing, { ...cross, stroke: BLACK, strokeWidth: 1.8 }),
  ];
}

function describeCell(metric: string, { across, up }: Grid, cell: GridCell): string {
  const { column, row, value, standIn, runs, region, okCount, otherCount } = cell;
  return tipOf(
    `${across.dimension.name}=${across.stops[column]}`,
    `${up.dimension.name}=${up.stops[row]}`,
    standIn && `* with ${describeConfiguration(standIn)}`,
    value === undefined ? 'not in the space' : `${metric} ${figure(value)}`,
    value !== undefined && !runs && 'likely to fail',
    region >= 0 && `region ${regionLetter(region)}`,
    okCount > 0 && `${counted(okCount, 'sample')} ok`,
    otherCount > 0 && `${counted(otherCount, 'sample')} not ok`,
  );
}
