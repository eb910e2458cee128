import { sum } from '../../../numerics/statistics';
import { indexOfLargest } from '../../../numerics/vectors';
import { describeConfiguration } from '../../../space/dimension';
import { counted } from '../../../text/quantities';
import type { SampleRow } from '../../page-data';
import { timelineChart } from '../charts/timeline';
import { ACCENT, BAD, INK, MUTED } from '../ui/colours';
import { choice, live, Signal } from '../ui/controls';
import { block, type Content, card, element, note, type Section } from '../ui/dom';
import { badge, notice } from '../ui/parts';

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
  return `${retries} and ${counted(restores, 'restore')} in ${retried.length} of ${counted(rows.length, 'deployment')}; ${recovered} of those ended ok.`;
}

function describeRow(row: SampleRow): string {
  const retries = retriesOf(row) > 0 ? `, ${counted(retriesOf(row), 'retry', 'retries')}` : '';
  return `${row.number} (${row.status}${retries}): ${describeConfiguration(row.configuration)}`;
}

function timelineOf({ attempts, status, failure, deploymentId }: SampleRow): Content {
  const legend = LEGEND.map(([sign, colour, meaning]) =>
    note(element('b', { style: `color: ${colour}` }, sign), ` ${meaning}`),
  );
  return [
    timelineChart(attempts),
    block('row', badge(status), element('code', {}, deploymentId), legend),
    failure && notice('bad', failure.step ?? 'Failure', element('code', {}, failure.message)),
  ];
}
