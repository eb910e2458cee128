import * as Plot from '@observablehq/plot';
import type { HeldOut } from '../../../models/model';
import { counted, formatPercent } from '../../../text/quantities';
import { numberAxis, tick } from '../charts/axes';
import { AXIS_MARGINS, Chart } from '../charts/chart';
import { tooltip } from '../charts/tips';
import { ACCENT, CARD, MUTED } from '../ui/colours';
import { block, card, note, type Section } from '../ui/dom';
import { figure, tipOf } from '../ui/wording';
import type { ModelView } from '../view/model-view';

export function accuracySection(view: ModelView): Section {
  const cards = (metric: string): HTMLElement => block('columns', heldOutCard(view, metric), roundsCard(view, metric));
  return { id: 'accuracy', title: 'Accuracy', draw: () => view.byMetric([], cards) };
}

function heldOutCard(view: ModelView, metric: string): HTMLElement {
  const { heldOut, regressor } = view.model.fits[metric];
  return card(
    `Predicted against held-out ${metric}`,
    heldOut && heldOutChart(metric, heldOut),
    note(
      view.findingsOf(metric).accuracy,
      heldOut && ` Each dot is predicted by a model (${regressor}) fitted without it.`,
    ),
  );
}

function roundsCard(view: ModelView, metric: string): HTMLElement | false {
  const rounds = view.study.errorsByRound
    .map(({ deployments, errors }) => ({ deployments, error: errors[metric] }))
    .filter(({ error }) => Number.isFinite(error));
  return (
    rounds.length > 1 &&
    card(
      'Error by round',
      errorByRoundChart(metric, rounds, view.findingsOf(metric).heldOutError?.typical),
      note(
        'The held-out error as the study saw it while sampling. If it is still falling, a larger budget would help.',
      ),
    )
  );
}

const MANY_POINTS = 200;
const WIDEST_PX = 640;

function heldOutChart(metric: string, { points }: HeldOut): Chart {
  const values = points.flatMap(({ measured, predicted }) => [measured, predicted]);
  const x = numberAxis(`measured ${metric}`, values);
  const place = { x: 'measured', y: 'predicted' };
  const dots = points.length > MANY_POINTS ? { r: 2, fillOpacity: 0.4 } : { r: 4, fillOpacity: 0.75 };
  const describe = ({ measured, predicted }: HeldOut['points'][number]): string =>
    tipOf(`measured ${figure(measured)}`, `predicted ${figure(predicted)}`);
  return new Chart(`Predicted against measured ${metric}, for held-out samples`, (width) => ({
    width: Math.min(width, WIDEST_PX),
    height: 300,
    ...AXIS_MARGINS,
    x,
    y: numberAxis('predicted', values),
    marks: [
      Plot.line(
        x.domain.map((end) => [end, end]),
        { stroke: MUTED, strokeDasharray: '4 4', strokeWidth: 1 },
      ),
      Plot.dot(points, { ...place, ...dots, fill: ACCENT }),
      tooltip(
        points.toSorted((left, right) => left.measured - right.measured),
        { ...place, title: describe },
      ),
    ],
  }));
}

interface RoundError {
  readonly deployments: number;
  readonly error: number;
}

/** `finalError` is that of the model fitted to all the samples. */
function errorByRoundChart(metric: string, rounds: readonly RoundError[], finalError: number | undefined): Chart {
  const finals = finalError === undefined ? [] : [finalError];
  const counts = rounds.map(({ deployments }) => deployments);
  const place = { x: 'deployments', y: 'error' };
  const describe = ({ deployments, error }: RoundError): string =>
    `${formatPercent(error)} after ${counted(deployments, 'sample')}`;
  return new Chart(`The typical error of ${metric} after each round`, () => ({
    height: 300,
    ...AXIS_MARGINS,
    x: {
      ...numberAxis('samples', [0, ...counts]),
      grid: false,
      tickFormat: (at) => (Number.isInteger(at) ? tick(at) : ''),
    },
    y: {
      ...numberAxis('typical error', [0, ...finals, ...rounds.map(({ error }) => error)]),
      tickFormat: formatPercent,
    },
    marks: [
      Plot.ruleY(finals, { stroke: MUTED, strokeDasharray: '4 4' }),
      Plot.text(finals, {
        y: Number,
        text: (error) => `final model: ${formatPercent(error)}`,
        frameAnchor: 'left',
        dx: 4,
        dy: -9,
        fill: MUTED,
        stroke: CARD,
      }),
      Plot.line(rounds, { ...place, stroke: ACCENT, strokeWidth: 2 }),
      Plot.dot(rounds, { ...place, r: 4, fill: ACCENT, stroke: CARD }),
      tooltip(rounds, { ...place, title: describe }, 'x'),
    ],
  }));
}
