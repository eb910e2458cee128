import * as Plot from '@observablehq/plot';
import { shapeOf } from '../../../findings/failure-causes';
import { sum } from '../../../numerics/statistics';
import { groupBy, indexOfLargest } from '../../../numerics/vectors';
import { describeConfiguration } from '../../../space/dimension';
import { counted, formatSeconds } from '../../../text/quantities';
import type { AttemptRow, SampleRow } from '../../page-data';
import { rowsAxis, timeAxis } from '../charts/axes';
import { Chart } from '../charts/chart';
import { tooltip } from '../charts/tips';
import { artifactLinks } from '../ui/artifact-links';
import { ACCENT, BAD, CARD, INK, MUTED } from '../ui/colours';
import { choice, live, Signal } from '../ui/controls';
import { block, type Content, card, element, list, note, type Section } from '../ui/dom';
import { badge, notice } from '../ui/parts';
import { tipOf } from '../ui/wording';

const MOST_REASONS = 5;
const LEGEND = [
  ['■', ACCENT, 'ok'],
  ['✕', BAD, 'failed'],
  ['?', MUTED, 'interrupted'],
  ['◆', INK, 'restored from its snapshot'],
];

export function retriesOf({ attempts }: SampleRow): number {
  return attempts.length - new Set(attempts.map(([step]) => step)).size;
}

/** It opens on the deployment that had the most retries. */
export function deploymentsSection(rows: readonly SampleRow[]): Section | undefined {
  const deployed = rows.filter(({ attempts }) => attempts.length > 0);
  if (deployed.length === 0) return undefined;
  const chosen = new Signal(deployed[indexOfLargest(deployed.map(retriesOf))]);
  const draw = (): Content =>
    card(
      'Step timeline',
      note(describeRecovery(deployed)),
      retryReasons(deployed),
      block('row', choice('Deployment', deployed, chosen, describeRow)),
      live([chosen], () => timelineOf(chosen.value)),
    );
  return { id: 'deployments', title: 'Deployments', draw };
}

function describeRecovery(rows: readonly SampleRow[]): string {
  const retried = rows.filter((row) => retriesOf(row) > 0);
  if (retried.length === 0) return `No step was retried in ${counted(rows.length, 'deployment')}.`;
  const restores = rows.flatMap(({ attempts }) => attempts.filter(([, , , , restored]) => restored)).length;
  const recovered = retried.filter(({ status }) => status === 'ok').length;
  const retries = counted(sum(retried.map(retriesOf)), 'retry', 'retries');
  return `${retries} and ${counted(restores, 'restore')} in ${retried.length} of ${counted(rows.length, 'deployment')}; ${recovered || 'none'} of those ended ok.`;
}

/** The attempts after which their step ran again. */
function retriedAmong(attempts: readonly AttemptRow[]): AttemptRow[] {
  return attempts.filter(([step], index) => attempts.findLastIndex(([other]) => other === step) > index);
}

/** Why steps were retried, the commonest reason first. A store of 0.1.0 has no reasons. */
function retryReasons(rows: readonly SampleRow[]): Content {
  const reasons = rows.flatMap(({ attempts }) => retriedAmong(attempts).flatMap(([, , , , , reason]) => reason ?? []));
  const groups = [...groupBy(reasons, shapeOf).values()].sort((left, right) => right.length - left.length);
  const items = groups
    .slice(0, MOST_REASONS)
    .map((group) => [`${counted(group.length, 'retry', 'retries')} after `, element('code', {}, group[0])]);
  const more = groups.length > MOST_REASONS && note(`And ${counted(groups.length - MOST_REASONS, 'other reason')}.`);
  return items.length > 0 && [list(items), more];
}

/** Counted from 1 for each step. */
function attemptNumber(attempts: readonly AttemptRow[], index: number): number {
  return attempts.slice(0, index + 1).filter(([step]) => step === attempts[index][0]).length;
}

function describeRow(row: SampleRow): string {
  const retries = retriesOf(row) > 0 ? `, ${counted(retriesOf(row), 'retry', 'retries')}` : '';
  return `${row.number} (${row.status}${retries}): ${describeConfiguration(row.configuration)}`;
}

function timelineOf({ attempts, status, failure, deploymentId, artifacts }: SampleRow): Content {
  const legend = LEGEND.map(([sign, colour, meaning]) =>
    note(element('b', { style: `color: ${colour}` }, sign), ` ${meaning}`),
  );
  const reasons = attempts.flatMap(([, , , , , reason], index) =>
    reason ? [[`Attempt ${attemptNumber(attempts, index)}: `, element('code', {}, reason)]] : [],
  );
  return [
    timelineChart(attempts),
    block('row', badge(status), element('code', {}, deploymentId), legend),
    reasons.length > 0 && list(reasons),
    artifacts && block('row', note('Artifacts'), artifactLinks(artifacts)),
    failure && notice('bad', 'Failure', element('code', {}, failure.message)),
  ];
}

const ROW_PX = 28;
const COLOURS = { ok: ACCENT, failed: BAD, interrupted: MUTED };

function timelineChart(attempts: readonly AttemptRow[]): Chart {
  const steps = [...new Set(attempts.map(([step]) => step))];
  const bars = attempts.map(([step, fromMs, toMs, outcome, restored, reason], index) => {
    const number = attemptNumber(attempts, index);
    const tip = tipOf(
      step,
      `attempt ${number}: ${outcome}, ${formatSeconds((toMs - fromMs) / 1000)}`,
      restored && 'restored from its snapshot',
      reason,
    );
    const seconds = { from: fromMs / 1000, to: toMs / 1000, middle: (fromMs + toMs) / 2000 };
    return { row: steps.indexOf(step), ...seconds, outcome, restored, tip };
  });
  const endSeconds = bars.reduce((end, { to }) => Math.max(end, to), 0);
  const [failed, interrupted] = ['failed', 'interrupted'].map((kind) => bars.filter(({ outcome }) => outcome === kind));
  const middle = { y: 'row', x: 'middle' };
  const cross = { ...middle, symbol: 'times', r: 3.5 } as const;
  return new Chart('When each attempt of each step ran', (width) => {
    const { y, marginLeft } = rowsAxis(steps, 0.3 * width);
    return {
      height: ROW_PX * steps.length + 28,
      marginTop: 0,
      marginBottom: 28,
      marginLeft: marginLeft + 8,
      x: { ...timeAxis(endSeconds, width - marginLeft), grid: true },
      y: { ...y, tickPadding: 14 },
      marks: [
        Plot.ruleY(bars, {
          y: 'row',
          x1: 'from',
          x2: 'to',
          insetRight: -2,
          strokeWidth: 16,
          stroke: { value: ({ outcome }: (typeof bars)[number]) => COLOURS[outcome], scale: null },
        }),
        Plot.dot(failed, { ...cross, stroke: BAD, strokeWidth: 5, strokeLinecap: 'round' }),
        Plot.dot(failed, { ...cross, stroke: CARD }),
        Plot.text(interrupted, { ...middle, text: () => '?', fill: CARD, stroke: MUTED, fontWeight: 700 }),
        Plot.dot(
          bars.filter(({ restored }) => restored),
          { y: 'row', x: 'from', symbol: 'diamond2', ariaDescription: 'restores', r: 5, fill: INK, stroke: CARD },
        ),
        tooltip(bars, { ...middle, maxRadius: 400, title: 'tip' }),
      ],
    };
  });
}
