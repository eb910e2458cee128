import type { Dimension } from '../../../space/dimension';
import { heatMap, heatMapLegend } from '../charts/heat-map';
import { sign, statusSigns } from '../charts/status-marks';
import { choice, nameOf, Signal } from '../ui/controls';
import { block, type Content, card, element, list, note, type Section } from '../ui/dom';
import { heldSettings, keyed } from '../ui/parts';
import { type Grid, type GridCell, gridOf, regionCorners, regionLetter } from '../view/grid';
import type { ModelView } from '../view/model-view';
import { Slice } from '../view/slice';

const OUTLINES = ['the goal', 'the regions'] as const;

export function mapSection(view: ModelView): Section | undefined {
  const { metric, slice, goal } = view;
  const dimensions = view.dimensionsFor(metric.value);
  if (dimensions.length < 2) return undefined;
  const axes = defaultAxes(view, metric.value).map((dimension) => new Signal(dimension));
  const [across, up] = axes;
  keepApart(across, up, dimensions);
  keepApart(up, across, dimensions);
  followImportance(axes, view);
  const outline = new Signal(OUTLINES[goal?.hasRequirements ? 0 : 1]);
  const axesFor = (name: string): Dimension[] =>
    name === metric.value ? [across.value, up.value] : defaultAxes(view, name);
  const draw = (): Content =>
    card(
      undefined,
      block(
        'row screen-only',
        choice('Across', dimensions, across, nameOf),
        choice('Up', dimensions, up, nameOf),
        goal?.hasRequirements && choice('Outline', OUTLINES, outline, String),
      ),
      view.byMetric([slice, outline, ...axes], (name) =>
        block('stack whole', mapOf(view, name, axesFor(name), outline.value === 'the goal')),
      ),
    );
  return { id: 'map', title: 'Map', draw };
}

/** The metric's two most important dimensions, with those that the goal fixes last. */
function defaultAxes(view: ModelView, metric: string): Dimension[] {
  const isGiven = ({ name }: Dimension): number => Number(Object.hasOwn(view.goal?.goal.given ?? {}, name));
  return view
    .dimensionsFor(metric)
    .sort((left, right) => isGiven(left) - isGiven(right))
    .slice(0, 2);
}

/** Each metric opens on its own most important dimensions, unless the reader has chosen others. */
function followImportance(axes: readonly Signal<Dimension>[], view: ModelView): void {
  let defaults = defaultAxes(view, view.metric.value);
  view.metric.onChange(() => {
    const isUntouched = axes.every(({ value }, rank) => value === defaults[rank]);
    defaults = defaultAxes(view, view.metric.value);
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

function mapOf(view: ModelView, metric: string, axes: readonly Dimension[], showsGoal: boolean): Content {
  const { model, predictor, slice, tableRows } = view;
  const { rules } = view.findingsOf(metric);
  const base = slice.value.having(axes);
  const goal = showsGoal ? view.goal : undefined;
  const grid = base && gridOf({ predictor, metric, rules, samples: model.samples, tableRows, goal }, base, axes);
  if (!grid?.cells.some(({ value }) => value !== undefined) || !base) {
    return note('These two dimensions make no valid configuration with the others as they are set under "What if".');
  }
  const regions = regionCorners(grid).map(({ region }) =>
    keyed(regionLetter(region), undefined, element('code', {}, rules[region].conditions.join(' and '))),
  );
  const choose = ({ configuration }: GridCell): void =>
    slice.set(Slice.at(model, { ...base.values, ...configuration }));
  return [
    heatMap(metric, grid, choose),
    block('columns', heatMapLegend(metric, grid), goal ? list([describeArea(grid)]) : block('row', regions)),
    block(
      'row note',
      element('span', {}, 'Samples, whatever their other settings:'),
      sign('○', 'ok, larger for several'),
      statusSigns((status) => grid.cells.some(({ counts }) => counts[status] > 0)),
    ),
    note(
      heldSettings(base.configuration, axes),
      grid.cells.some(({ standIn }) => standIn) &&
        'Where the table has no such row, a cell (*) shows the most similar one, which its tooltip names. ',
      !goal &&
        grid.cells.some(({ value, runs }) => value !== undefined && !runs) &&
        'Hatched cells are likely to fail. ',
      grid.cells.some(({ value }) => value === undefined) && 'Grey cells are not in the space.',
    ),
  ];
}

function describeArea({ cells }: Grid): string {
  const has = (wanted: GridCell['standing']): boolean => cells.some(({ standing }) => standing === wanted);
  return [
    has('meets') ? 'The outlined area is expected to meet the goal.' : 'No cell here can be trusted to meet the goal.',
    has('misses') && `Hatched cells are expected to miss it${has('fails') ? ', or to fail' : ''}.`,
    has('fails') && !has('misses') && 'Hatched cells are likely to fail.',
    has('elsewhere')
      ? "Other cells lack the goal's given values, or are too close to call."
      : has('unsure') && 'The others are too close to call.',
  ]
    .filter(Boolean)
    .join(' ');
}
