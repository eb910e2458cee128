import type { StopReason } from '../../study/findings';
import type { PageData } from '../page-data';
import { describeCounts } from '../text/summary';
import { button, choice } from './controls';
import { element, type Section } from './dom';
import type { Exploration } from './exploration';

const STOPS: Record<StopReason, string> = {
  deployments: 'stopped at its budget of deployments',
  cost: 'stopped at its budget of cost',
  time: 'stopped at its budget of time',
  space: 'every configuration was deployed',
  search: 'stopped when the search found no other configuration',
  'target-error': 'stopped at its target error',
  finished: 'finished on request',
};

export function header({ title, study, phases }: PageData): HTMLElement {
  const facts = study
    ? [describeCounts(study.findings), study.stoppedBy && STOPS[study.stoppedBy], study.id]
    : [phases?.result.id];

  return element('header', {}, element('h1', {}, title), element('p', {}, facts.filter(Boolean).join(' · ')));
}

export function navigation(sections: readonly Section[], exploration: Exploration | undefined): HTMLElement {
  const links = sections.map(({ id, title }) => element('li', {}, element('a', { href: `#${id}` }, title)));
  const metricChoice =
    exploration && exploration.metrics.length > 1 && choice('Metric', exploration.metrics, exploration.metric, String);
  return element(
    'nav',
    {},
    element('div', {}, element('ul', {}, links), metricChoice, button('Light / dark', switchTheme)),
  );
}

function switchTheme(): void {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  style.colorScheme = isDark ? 'light' : 'dark';
}
