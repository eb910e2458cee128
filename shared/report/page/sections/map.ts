import type { Dimension } from '../../../space/dimension';
import { heatMap, heatMapLegend } from '../charts/heat-map';
import { choice } from '../controls';
import { block, type Content, card, element, note, type Section } from '../dom';
import type { Exploration } from '../exploration';
import { gridOf, regionCorners } from '../grid';
import { heldSettings, keyed } from '../parts';
import { regionLetter } from '../regions';
import { live, Signal } from '../signal';

export function mapSection(exploration: Exploration): Section | undefined {
  const { dimensions, metric, slice } = exploration;
  if (dimensions.length < 2) return undefined;
  const axes = dimensions.slice(0, 2).map((dimension) => new Signal(dimension));
  const [across, up] = axes;
  keepApart(across, up, dimensions);
  keepApart(up, across, dimensions);
  followImportance(axes, exploration);
  const draw = (): Content =>
    card(
      undefined,
      block(
        'row',
        choice('Across', dimensions, across, ({ name }) => name),
        choice('Up', dimensions, up, ({ name }) => name),
      ),
      live([metric, slice, ...axes], () => mapOf(exploration, [across.value, up.value])),
    );
  return { id: 'map', title: 'Map', draw };
}

/** Each metric opens on its own most important dimensions, unless the reader has chosen others. */
function followImportance(axes: readonly Signal<Dimension>[], exploration: Exploration): void {
  let defaults = exploration.dimensions;
  exploration.metric.onChange(() => {
    const isUntouched = axes.every(({ value }, rank) => value === defaults[rank]);
    defaults = exploration.dimensions;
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

function mapOf({ model, predictor, metric, slice, findings }: Exploration, axes: readonly Dimension[]): Content {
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
      heldSettings(base, axes),
      'Dots are samples, whatever their other settings; larger ones are several.',
      grid.cells.some(({ otherCount }) => otherCount > 0) && ' Crosses did not end ok.',
      grid.cells.some(({ runs }) => !runs) && ' Faded cells are likely to fail.',
      grid.cells.some(({ value }) => value === undefined) && ' Grey cells are not in the space.',
    ),
  ];
}
