import * as Plot from '@observablehq/plot';
import { configurationKey } from '../../../space/dimension';
import type { Option, ParetoFront } from '../../../study/findings';
import { describeEstimate, EVIDENCE_WORDS } from '../../text/recommendation';
import { numberAxis } from '../charts/axes';
import { AXIS_MARGINS, Chart } from '../charts/chart';
import { landmarkMarks, limitMarks } from '../charts/goal-marks';
import { tooltip } from '../charts/tips';
import { ACCENT, CARD, MUTED } from '../ui/colours';
import { type Content, card, element, note } from '../ui/dom';
import { badge } from '../ui/parts';
import { CONFIGURATION_COLUMN, numberColumn, type TableColumn, table } from '../ui/table';
import { figure, interval, tipOf } from '../ui/wording';
import { unbeaten } from '../view/frontiers';
import { type GoalView, isMiss, STANDING_WORDS, type Standing } from '../view/goal';
import type { ModelView } from '../view/model-view';
import { fewSettings } from '../view/sample-words';

const FRONT_ROUNDS = 3;

type Point = ParetoFront['points'][number] & { readonly standing?: Standing };

export function costCard(view: ModelView, metric: string): Content {
  const front = view.frontOf(metric);
  const judged = view.goal?.hasRequirements ? view.goal.judge(front.map(({ configuration }) => configuration)) : [];
  const best = front.map((point, index): Point => ({ ...point, standing: judged.at(index)?.standing }));
  const hasMisses = best.some(({ standing }) => isMiss(standing));
  const proven = view.goal && hasMisses ? provenFront(view, view.goal, metric) : [];
  const distinct = new Map([...best, ...proven].map((point) => [configurationKey(point.configuration), point]));
  const points = [...distinct.values()].sort((left, right) => left.cost - right.cost);
  const ofGoal: TableColumn<Point> = { title: 'goal', key: ({ standing }) => standing && STANDING_WORDS[standing] };
  const columns: TableColumn<Point>[] = [
    numberColumn('cost', ({ cost }) => cost),
    numberColumn(`${metric}, estimated`, ({ value }) => value),
    { title: '90% interval', key: interval },
    { title: 'evidence', key: ({ evidence }) => evidence, cell: ({ evidence }) => badge(evidence) },
    ...(judged.length > 0 ? [ofGoal] : []),
    CONFIGURATION_COLUMN,
  ];
  const choose = ({ configuration }: Point): void => view.tryOut(configuration, 'A configuration on the front');
  const drawn = card(
    `Pareto front: the best ${metric} for each hourly cost`,
    paretoChart(view, metric, { points, best, proven }, choose),
    note(
      'Dots are estimates, and bars their 90% intervals. Filled ones were deployed, and hollow ones were not.',
      hasMisses && ' The front looks at this metric and the cost alone, and its grey dots miss the goal.',
      proven.length > 0 && ' The blue line joins the best of those that were deployed, and meet the goal.',
    ),
    element(
      'details',
      {},
      element('summary', {}, 'The configurations on the front'),
      table('Pareto front', columns, points, { choose }),
    ),
  );
  drawn.id = metric === view.metric.value ? 'cost' : '';
  return drawn;
}

/** The front among the configurations that have run, and qualify. Judging is slow, so only contenders are judged. */
function provenFront(view: ModelView, goal: GoalView, metric: string): Point[] {
  const met = [...view.sampleGroups.values()]
    .filter(({ ok }) => ok.some((sample) => goal.wasMetBy(sample)))
    .map(({ configuration }) => configuration);
  const values = view.predictor.smoothed(metric, met);
  let left = met.map((configuration, index) => ({ configuration, x: goal.costOf(configuration), y: values[index] }));
  const options: Option[] = [];
  // Each round peels off the front of those that are left, in case some of the last one did not qualify.
  for (let round = 0; round < FRONT_ROUNDS; round++) {
    const contenders = unbeaten(left, 1, view.signOf(metric));
    options.push(...goal.qualifying(contenders.map(({ configuration }) => configuration)));
    left = left.filter((each) => !contenders.includes(each));
  }
  const points = options.map(({ configuration, cost = 0, metrics, evidence }) => ({
    ...metrics[metric],
    ...{ configuration, evidence, cost, standing: 'meets' as const, x: cost, y: metrics[metric].value },
  }));
  return unbeaten(points, 1, view.signOf(metric));
}

type Fronts = Readonly<Record<'points' | 'best' | 'proven', readonly Point[]>>;

function paretoChart(
  view: ModelView,
  metric: string,
  { points, best, proven }: Fronts,
  choose: (point: Point) => void,
): Chart {
  const landmarks = view.landmarks(({ cost, metrics }) => ({ x: Number(cost), y: metrics[metric]?.value }));
  const [costLimits, limits] = ['cost', metric].map((name) => view.goal?.limitsOn(name) ?? []);
  const costs = [
    ...points.map(({ cost }) => cost),
    ...landmarks.map(({ x }) => x),
    ...costLimits.map(({ value }) => value),
  ];
  const values = [
    ...points.flatMap(({ low, high }) => [low, high]),
    ...landmarks.map(({ y }) => y),
    ...limits.map(({ value }) => value),
  ];
  const place = { x: 'cost', y: 'value' };
  const colour = ({ standing }: Point): string => (isMiss(standing) ? MUTED : ACCENT);
  const describe = (point: Point): string =>
    tipOf(
      fewSettings(point.configuration),
      `cost ${figure(point.cost)}`,
      `${metric} ${describeEstimate(point)}, ${EVIDENCE_WORDS[point.evidence]}`,
      point.standing && STANDING_WORDS[point.standing],
    );
  return new Chart(`The best ${metric} for each hourly cost`, () => ({
    height: 320,
    ...AXIS_MARGINS,
    marginTop: 30,
    marginRight: 28,
    x: { ...numberAxis('cost of an hour', costs), grid: false },
    y: numberAxis(metric, values),
    color: { type: 'identity' },
    marks: [
      Plot.ruleX(points, { x: 'cost', y1: 'low', y2: 'high', stroke: colour, strokeOpacity: 0.2, strokeWidth: 7 }),
      Plot.line(best, {
        ...place,
        curve: 'step-after',
        stroke: best.some(({ standing }) => isMiss(standing)) ? MUTED : ACCENT,
      }),
      Plot.line(proven, { ...place, curve: 'step-after', stroke: ACCENT, ariaDescription: 'meets the goal' }),
      Plot.dot(points, {
        ...place,
        r: 4,
        stroke: colour,
        fill: (point: Point) => (point.evidence === 'predicted' ? CARD : colour(point)),
      }),
      limitMarks(costLimits, 'x'),
      limitMarks(limits, 'y'),
      landmarkMarks(landmarks),
      tooltip(points, { ...place, title: describe, choose }),
    ],
  }));
}
