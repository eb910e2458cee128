import { messageOf } from '../../errors';
import type { StopReason } from '../../study/findings';
import type { PageData } from '../page-data';
import { describeOrigin } from '../text/origin';
import { describeCounts } from '../text/summary';
import { Chart } from './charts/chart';
import { TIP, TIP_RING } from './charts/tips';
import { accuracySection } from './sections/accuracy';
import { answerSection } from './sections/answer';
import { deploymentsSection } from './sections/deployments';
import { importanceSection } from './sections/importance';
import { mapSection } from './sections/map';
import { pairsSection } from './sections/pairs';
import { phasesSection } from './sections/phases';
import { progressSection } from './sections/progress';
import { samplesSection } from './sections/samples';
import { tracesSection } from './sections/traces';
import { tradeOffsSection } from './sections/trade-offs';
import { whatIfSection } from './sections/what-if';
import { button, choice, remember, Signal } from './ui/controls';
import { type Content, element, note, type Section } from './ui/dom';
import { notice } from './ui/parts';
import { followPrinting } from './ui/printing';
import { ModelView } from './view/model-view';

function sectionsOf({ study, phases }: PageData, view: ModelView | undefined): Section[] {
  const sections = [
    study && answerSection(study, view, phases?.result),
    study && pairsSection(study),
    view && importanceSection(view),
    view && whatIfSection(view, phases?.times),
    view && mapSection(view),
    view && tradeOffsSection(view),
    view && progressSection(view),
    view && accuracySection(view),
    phases && phasesSection(phases, view),
    phases && tracesSection(phases),
    study && deploymentsSection(study.rows),
    study && samplesSection(study, view),
  ];
  return sections.filter((section) => section !== undefined);
}

/** One section that cannot be drawn does not take the rest with it. */
function contentOf(section: Section): Content {
  try {
    return section.draw();
  } catch (error) {
    reportError(error);
    return notice('bad', 'This section could not be drawn.', messageOf(error));
  }
}

async function show(data: PageData): Promise<void> {
  const hasModel = data.study && Object.keys(data.study.findings.metrics).length > 0;
  const view = data.study && hasModel ? new ModelView(data.study) : undefined;
  const sections = sectionsOf(data, view);
  const main = element('main');
  document.getElementById('summary')?.replaceWith(header(data), navigation(sections, view), main, TIP, TIP_RING);
  followPrinting();
  for (const section of sections) {
    main.append(
      element('section', { id: section.id, tabindex: -1 }, element('h2', {}, section.title), contentOf(section)),
    );
    performance.mark(section.id);
    // The answer can be read while the rest is being drawn.
    await new Promise((resolve) => setTimeout(resolve));
  }
  if (location.hash && scrollY === 0) document.getElementById(location.hash.slice(1))?.scrollIntoView();
  document.body.ariaBusy = 'false';
}

const STOPS: Record<StopReason, string> = {
  deployments: 'stopped at its budget of deployments',
  cost: 'stopped at its budget of cost',
  time: 'stopped at its budget of time',
  space: 'every configuration was deployed',
  search: 'stopped when the search found no other configuration',
  'target-error': 'stopped at its target error',
  finished: 'finished on request',
  decided: 'stopped once the comparison was decided',
};

function header({ title, study, phases, origin }: PageData): HTMLElement {
  const facts = study ? [describeCounts(study.findings), study.stoppedBy && STOPS[study.stoppedBy]] : [];
  const provenance = [study?.id ?? phases?.result.id, origin && describeOrigin(origin)];

  return element(
    'header',
    {},
    element('h1', {}, title),
    element('p', {}, facts.filter(Boolean).join(' · ')),
    note(provenance.filter(Boolean).join(' · ')),
  );
}

function navigation(sections: readonly Section[], view: ModelView | undefined): HTMLElement {
  const links = sections.map(({ id, title }) => element('li', {}, element('a', { href: `#${id}` }, title)));
  const metricChoice = view && view.metrics.length > 1 && choice('Metric', view.metrics, view.metric, String);
  return element('nav', {}, element('div', {}, element('ul', {}, links), metricChoice, themeButton()));
}

/** The theme is the system's until the reader switches it. */
function themeButton(): HTMLElement {
  const theme = new Signal<string>('');
  remember('theme', theme, ['light', 'dark']);
  theme.watch(() => {
    document.documentElement.style.colorScheme = theme.value;
  });
  return button('Light / dark', () => {
    const isDark = theme.value ? theme.value === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
    theme.set(isDark ? 'light' : 'dark');
  });
}

customElements.define('sonde-chart', Chart);
show(JSON.parse(document.getElementById('data')?.textContent ?? '{}')).catch(reportError);
