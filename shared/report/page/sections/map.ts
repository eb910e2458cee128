import type { Dimension } from '../../../space/dimension';
import { heatMap, heatMapLegend } from '../charts/heat-map';
import { choice, live, Signal } from '../ui/controls';
import { block, type Content, card, element, note, type Section } from '../ui/dom';
import { heldSettings, keyed } from '../ui/parts';
import { gridOf, regionCorners, regionLetter } from '../view/grid';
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
      block(
        'row',
        choice('Across', dimensions, across, ({ name }) => name),
        choice('Up', dimensions, up, ({ name }) => name),
      ),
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

function mapOf({ model, predictor, metric, slice, findings }: ModelView, axes: readonly Dimension[]): Content {
  const { rules } = findings;
  const base = slice.value.having(axes);
  const grid = base && gridOf({ predictor, metric: metric.value, rules, samples: model.samples }, base, axes);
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
      'Dots are samples, whatever their other settings; larger ones are several.',
      grid.cells.some(({ otherCount }) => otherCount > 0) && ' Crosses did not end ok.',
      grid.cells.some(({ runs }) => !runs) && ' Faded cells are likely to fail.',
      grid.cells.some(({ value }) => value === undefined) && ' Grey cells are not in the space.',
    ),
  ];
}
