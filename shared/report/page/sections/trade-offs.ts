import * as Plot from '@observablehq/plot';
import { evaluateNumber, parseExpression } from '../../../space/expression';
import type { Option } from '../../../study/findings';
import type { SampleRow } from '../../page-data';
import { numberAxis } from '../charts/axes';
import { AXIS_MARGINS, Chart } from '../charts/chart';
import { landmarkMarks, limitMarks } from '../charts/goal-marks';
import { sign } from '../charts/status-marks';
import { tooltip } from '../charts/tips';
import { ACCENT, MUTED } from '../ui/colours';
import { choice, live, nameOf, Signal } from '../ui/controls';
import { block, type Content, card, note, type Section } from '../ui/dom';
import { type Sign, unbeaten } from '../view/frontiers';
import type { ModelView } from '../view/model-view';
import { describeOthers, describeSample } from '../view/sample-words';
import { costCard } from './cost';

const MANY_POINTS = 200;

/** A metric, or the cost. */
interface Quantity {
  readonly name: string;
  readonly sign: Sign;
  of(row: Pick<SampleRow, 'configuration' | 'metrics'>): number;
}

export function tradeOffsSection(view: ModelView): Section | undefined {
  const hasSeveral = view.metrics.length > 1;
  const hasFront = Boolean(view.study.findings.pareto?.points.length);
  if (!hasSeveral && !hasFront) return undefined;
  const draw = (): Content => [
    hasSeveral && scatterCard(view),
    hasFront && view.byMetric([], (metric) => costCard(view, metric)),
  ];
  return { id: 'trade-offs', title: 'Trade-offs', draw };
}

function quantitiesOf(view: ModelView): Quantity[] {
  const metrics = view.metrics.map(
    (name): Quantity => ({ name, sign: view.signOf(name), of: (row) => row.metrics[name] }),
  );
  if (view.model.cost === undefined) return metrics;
  const cost = parseExpression(view.model.cost);
  return [...metrics, { name: 'cost', sign: 1, of: ({ configuration }) => evaluateNumber(cost, configuration) }];
}

/** It opens with the chosen metric going up, against another that the goal limits if there is one. */
function scatterCard(view: ModelView): HTMLElement {
  const quantities = quantitiesOf(view);
  const chosen = (): Quantity => quantities[view.metrics.indexOf(view.metric.value)];
  const otherThan = (taken: Quantity): Quantity => {
    const others = quantities.filter((each) => each !== taken);
    return others.find(({ name }) => view.goal?.limitsOn(name).length) ?? others[0];
  };
  const [up, across] = [new Signal(chosen()), new Signal(otherThan(chosen()))];
  up.onChange(() => up.value === across.value && across.set(otherThan(up.value)));
  across.onChange(() => up.value === across.value && up.set(otherThan(across.value)));
  view.metric.onChange(() => up.set(chosen()));
  return card(
    'One metric against another',
    block('row', choice('Across', quantities, across, nameOf), choice('Up', quantities, up, nameOf)),
    live([across, up], () => scatterOf(view, across.value, up.value)),
  );
}

function scatterOf(view: ModelView, across: Quantity, up: Quantity): Content {
  const { goal, study } = view;
  const points = study.rows
    .filter(({ status }) => status === 'ok')
    .map((row) => ({ row, x: across.of(row), y: up.of(row), wasMet: goal ? goal.wasMetBy(row) : true }))
    .filter(({ x, y }) => Number.isFinite(x + y))
    .sort((left, right) => left.x - right.x);
  const comparable = points.filter(({ wasMet }) => wasMet !== undefined);
  const front = unbeaten(comparable, across.sign, up.sign);
  const [xLimits, yLimits] = [across, up].map(({ name }) => goal?.limitsOn(name) ?? []);
  const landmarks = view.landmarks(({ configuration, measured }: Option) => {
    const row = measured && { configuration, metrics: measured.metrics };
    return row && { x: across.of(row), y: up.of(row) };
  });
  const place = { x: 'x', y: 'y' };
  const r = points.length > MANY_POINTS ? 2.5 : 4;
  const others = points.filter(({ wasMet }) => !wasMet);
  const chart = new Chart(`Each sample's ${up.name} against its ${across.name}`, () => ({
    height: 320,
    ...AXIS_MARGINS,
    marginRight: 28,
    x: numberAxis(across.name, [...points.map(({ x }) => x), ...xLimits.map(({ value }) => value)]),
    y: numberAxis(up.name, [...points.map(({ y }) => y), ...yLimits.map(({ value }) => value)]),
    marks: [
      Plot.line(front, { ...place, curve: 'step-after', stroke: MUTED, strokeWidth: 1, ariaDescription: 'front' }),
      Plot.dot(others, { ...place, r, stroke: MUTED, strokeWidth: 1 }),
      Plot.dot(
        points.filter(({ wasMet }) => wasMet),
        { ...place, r, fill: ACCENT, fillOpacity: 0.75 },
      ),
      limitMarks(xLimits, 'x'),
      limitMarks(yLimits, 'y'),
      landmarkMarks(landmarks),
      tooltip(points, {
        ...place,
        title: ({ row }) => describeSample(row, goal),
        choose: ({ row }) => view.trySample(row),
      }),
    ],
  }));
  const better = [across, up].map(({ name, sign }) => `${sign > 0 ? 'lower' : 'higher'} ${name}`).join(' and ');
  return [
    chart,
    others.length > 0 && block('row note', sign('●', 'met the goal', ACCENT), sign('○', describeOthers(goal))),
    note(
      `Dots are samples as they were measured. Better is ${better}.`,
      front.length > 1 && ' The line joins those that no other beats in both',
      front.length > 1 && (comparable.length < points.length ? ", of those with the goal's given values." : '.'),
    ),
  ];
}
