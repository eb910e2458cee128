import { errorByRoundChart } from '../charts/error-by-round';
import { heldOutChart } from '../charts/held-out';
import { block, card, note, type Section } from '../dom';
import type { Exploration } from '../exploration';
import { live } from '../signal';

export function accuracySection(exploration: Exploration): Section {
  const cards = (): HTMLElement => block('columns', heldOutCard(exploration), roundsCard(exploration));
  return { id: 'accuracy', title: 'Accuracy', draw: () => live([exploration.metric], cards) };
}

function heldOutCard({ model, metric, findings }: Exploration): HTMLElement {
  const { heldOut, regressor } = model.fits[metric.value];
  return card(
    'Predicted against held-out values',
    heldOut && heldOutChart(metric.value, heldOut),
    note(findings.accuracy, heldOut && ` Each is predicted by a model (${regressor}) fitted without it.`),
  );
}

function roundsCard({ study, metric, findings }: Exploration): HTMLElement | false {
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
