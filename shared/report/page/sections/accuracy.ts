import { errorByRoundChart } from '../charts/error-by-round';
import { heldOutChart } from '../charts/held-out';
import { live } from '../ui/controls';
import { block, card, note, type Section } from '../ui/dom';
import type { ModelView } from '../view/model-view';

export function accuracySection(view: ModelView): Section {
  const cards = (): HTMLElement => block('columns', heldOutCard(view), roundsCard(view));
  return { id: 'accuracy', title: 'Accuracy', draw: () => live([view.metric], cards) };
}

function heldOutCard({ model, metric, findings }: ModelView): HTMLElement {
  const { heldOut, regressor } = model.fits[metric.value];
  return card(
    'Predicted against held-out values',
    heldOut && heldOutChart(metric.value, heldOut),
    note(findings.accuracy, heldOut && ` Each is predicted by a model (${regressor}) fitted without it.`),
  );
}

function roundsCard({ study, metric, findings }: ModelView): HTMLElement | false {
  const rounds = study.errorsByRound
    .map(({ deployments, errors }) => ({ deployments, error: errors[metric.value] }))
    .filter(({ error }) => Number.isFinite(error));
  return (
    rounds.length > 1 &&
    card(
      'Error by round',
      errorByRoundChart(metric.value, rounds, findings.heldOutError?.typical),
      note(
        'The held-out error as the study saw it while sampling. If it is still falling, a larger budget would help.',
      ),
    )
  );
}
