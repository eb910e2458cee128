import * as Plot from '@observablehq/plot';
import { configurationKey } from '../../../space/dimension';
import type { SampleRow } from '../../page-data';
import { numberAxis, tick } from '../charts/axes';
import { AXIS_MARGINS, Chart } from '../charts/chart';
import { STATUS_SYMBOLS, sign, statusSigns, VALUELESS, type Valueless } from '../charts/status-marks';
import { tooltip } from '../charts/tips';
import { ACCENT, BAD, CARD, INK, MUTED } from '../ui/colours';
import { block, type Content, card, note, type Section } from '../ui/dom';
import { figure } from '../ui/wording';
import { type Point, type Sign, unbeaten } from '../view/frontiers';
import type { ModelView } from '../view/model-view';
import { describeOthers, describeSample } from '../view/sample-words';

const MANY_POINTS = 200;
/** The strip under the chart in which deployments without a value lie. */
const STRIP_PX = 18;

/** What a study was trying to improve. */
interface Objective {
  readonly name: string;
  readonly sign: Sign;
  of(row: SampleRow): number;
}

type Attempt = Point & { readonly row: SampleRow; readonly counts: boolean };

/** A table's rows have no order in which they were chosen, so they have no progress. */
export function progressSection(view: ModelView): Section | undefined {
  const { goal, study } = view;
  if (study.rows.filter(({ round, number }) => round > 0 && number !== undefined).length < 2) return undefined;
  const ofMetric = (name: string): Content =>
    progressCard(view, { name, sign: view.signOf(name), of: ({ metrics }) => metrics[name] });
  const draw = (): Content =>
    goal
      ? progressCard(view, {
          name: goal.goal.objective,
          sign: goal.goal.direction === 'minimize' ? 1 : -1,
          of: (row) => goal.objectiveOf(row),
        })
      : view.byMetric([], ofMetric);
  return { id: 'progress', title: 'Progress', draw };
}

function progressCard(view: ModelView, objective: Objective): HTMLElement {
  const { goal, study } = view;
  const attempts = study.rows
    .filter(({ status }) => status === 'ok')
    .map((row) => ({ row, x: row.number ?? 0, y: objective.of(row), counts: !goal || goal.wasMetBy(row) === true }))
    .filter(({ y }) => Number.isFinite(y));
  const records = unbeaten(
    attempts.filter(({ counts }) => counts),
    1,
    objective.sign,
  );
  const last = study.rows.at(-1)?.number ?? 0;
  const best = records.at(-1);
  const first =
    best &&
    attempts.find(({ row }) => configurationKey(row.configuration) === configurationKey(best.row.configuration));
  const when = first?.x ? `first ran in deployment ${first.x} of ${last}` : 'is among the reused samples';
  const hasOthers = attempts.some(({ counts }) => !counts);
  return card(
    `The best ${objective.name} so far, by deployment`,
    progressChart(view, objective.name, attempts, records),
    block(
      'row note',
      best && sign('●', hasOthers ? 'met the goal' : 'ok', ACCENT),
      hasOthers && sign('○', describeOthers(goal)),
      statusSigns((status) => study.rows.some((row) => row.status === status), colourOf),
    ),
    note(
      best
        ? `The best was ${figure(best.y)}, and its configuration ${when}. The line follows single deployments, so it includes their luck.`
        : 'No deployment met the goal.',
      attempts.some(({ x }) => x === 0) && ' Reused samples lie at 0.',
    ),
  );
}

function progressChart(
  view: ModelView,
  name: string,
  attempts: readonly Attempt[],
  records: readonly Attempt[],
): Chart {
  const { goal, study } = view;
  const last = study.rows.at(-1)?.number ?? 0;
  const today = goal?.today?.measured && Number.isFinite(goal.today.objective) ? [goal.today.objective] : [];
  const y = numberAxis(name, [...attempts.map(({ y }) => y), ...today]);
  const lost = study.rows
    .filter(({ status }) => status !== 'ok')
    .map((row) => ({ row, x: row.number ?? 0, y: y.domain[0] }));
  const steps = [...records, ...records.slice(-1).map((record) => ({ ...record, x: last }))];
  const place = { x: 'x', y: 'y' };
  const r = attempts.length > MANY_POINTS ? 2 : 3.5;
  return new Chart(`The best ${name} so far, by deployment`, () => ({
    height: 280,
    ...AXIS_MARGINS,
    x: {
      ...numberAxis('deployment', [0, last]),
      grid: false,
      tickFormat: (at) => (Number.isInteger(at) ? tick(at) : ''),
    },
    y: { ...y, insetBottom: lost.length > 0 ? STRIP_PX : 0 },
    marks: [
      Plot.ruleY(today, { stroke: MUTED, strokeDasharray: '4 4' }),
      Plot.line(steps, { ...place, curve: 'step-after', stroke: ACCENT, strokeWidth: 2, ariaDescription: 'best' }),
      Plot.dot(
        attempts.filter(({ counts }) => !counts),
        { ...place, r, stroke: MUTED, strokeWidth: 1 },
      ),
      Plot.dot(
        attempts.filter(({ counts }) => counts),
        { ...place, r, fill: ACCENT, fillOpacity: 0.75 },
      ),
      VALUELESS.map((status) =>
        Plot.dot(
          lost.filter(({ row }) => row.status === status),
          { ...place, dy: STRIP_PX / 2, r: 3.5, symbol: STATUS_SYMBOLS[status], stroke: colourOf(status) },
        ),
      ),
      Plot.text(today, { y: Number, text: () => 'today', frameAnchor: 'right', dy: -9, fill: INK, stroke: CARD }),
      tooltip(
        [...attempts, ...lost].sort((left, right) => left.x - right.x),
        {
          ...place,
          title: ({ row }) => describeSample(row, goal),
          choose: ({ row }) => view.trySample(row),
        },
      ),
    ],
  }));
}

function colourOf(status: Valueless): string {
  return status === 'cutoff' ? MUTED : BAD;
}
