import * as Plot from '@observablehq/plot';
import { mean } from '../../../numerics/statistics';
import { configurationKey, describeConfiguration } from '../../../space/dimension';
import type { ComparisonFindings } from '../../../study/comparison';
import type { Sample } from '../../../study/sample';
import { counted, formatPercent } from '../../../text/quantities';
import { isMeasured, type Pair, pairsOf } from '../../../verdicts/paired/pairs';
import type { StudyData } from '../../page-data';
import { formatChange } from '../../text/verdict';
import { numberAxis, rowsAxis } from '../charts/axes';
import { Chart } from '../charts/chart';
import { tooltip } from '../charts/tips';
import { ACCENT, MUTED } from '../ui/colours';
import { block, type Content, card, note, type Section } from '../ui/dom';
import { figure, tipOf } from '../ui/wording';
import { fewSettings } from '../view/sample-words';

const MOST_PLACES = 20;
const ROW_PX = 28;

/** What a comparison's verdict rests on: the change in each pair, by the values of the other dimensions. */
export function pairsSection({ findings: { comparison }, model, rows }: StudyData): Section | undefined {
  if (!comparison) return undefined;
  const samples = rows.map((row): Sample => ({ ...row, repeats: {} }));
  const pairs = pairsOf({ space: model.space, compare: comparison }, samples).filter(isMeasured);
  if (pairs.length === 0) return undefined;
  const [before, after] = [comparison.before, comparison.after].map((value) =>
    describeConfiguration({ [comparison.dimension]: value }),
  );
  const draw = (): Content => [
    block(
      'columns',
      model.metrics.map(({ name, better }) =>
        card(`${name} (${better} is better)`, changesOf(name, pairs, comparison)),
      ),
    ),
    note(
      `Each dot is one pair of neighbouring deployments, and shows the change from ${before} to ${after}. The grey band is the tolerance of ${formatPercent(comparison.tolerance)}.`,
    ),
  ];
  return { id: 'pairs', title: 'Pairs', draw };
}

function changesOf(metric: string, pairs: readonly Pair[], { tolerance }: ComparisonFindings): Content {
  // A ratio means nothing unless every value before is positive.
  const isAbsolute = pairs.some(({ before }) => before.metrics[metric] <= 0);
  const changes = pairs.map(({ place, before, after }) => {
    const [from, to] = [before, after].map(({ metrics }) => metrics[metric]);
    return { place, key: configurationKey(place), from, to, change: isAbsolute ? to - from : to / from - 1 };
  });
  const places = [...new Map(changes.map(({ key, place }) => [key, place]))]
    .map(([key, place]) => ({
      key,
      place,
      size: Math.abs(mean(changes.flatMap((each) => (each.key === key ? each.change : [])))),
    }))
    .sort((left, right) => right.size - left.size);
  const shown = places.slice(0, MOST_PLACES);
  const dots = shown.flatMap(({ key }, row) =>
    changes.filter((each) => each.key === key).map((each) => ({ ...each, row })),
  );
  const band = isAbsolute ? [] : [-tolerance, tolerance];
  const names = shown.map(({ place }) => describeConfiguration(place));
  const describe = ({ place, from, to, change }: (typeof dots)[number]): string =>
    tipOf(fewSettings(place), `${figure(from)} → ${figure(to)} (${formatChange(change, isAbsolute)})`);
  const chart = new Chart(`The change of ${metric} in each pair`, (width) => ({
    height: ROW_PX * shown.length + 28,
    marginTop: 0,
    marginBottom: 28,
    ...rowsAxis(names, 0.45 * width),
    x: {
      ...numberAxis(undefined, [0, ...band, ...dots.map(({ change }) => change)]),
      ticks: 4,
      tickFormat: (change) => formatChange(change, isAbsolute),
    },
    marks: [
      Plot.rect(isAbsolute ? [] : [band], { x1: '0', x2: '1', fill: MUTED, fillOpacity: 0.15 }),
      Plot.ruleX([0], { stroke: MUTED }),
      Plot.dot(dots, { x: 'change', y: 'row', r: 4, fill: ACCENT, fillOpacity: 0.6 }),
      tooltip(dots, { x: 'change', y: 'row', title: describe }),
    ],
  }));
  return [
    chart,
    isAbsolute && note('Some values before are not positive, so these are differences.'),
    places.length > shown.length &&
      note(`The ${shown.length} largest changes, of ${counted(places.length, 'configuration')}.`),
  ];
}
