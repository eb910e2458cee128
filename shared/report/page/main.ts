import { messageOf } from '../../errors';
import type { StopReason } from '../../study/findings';
import type { PageData } from '../page-data';
import { describeCounts } from '../text/summary';
import { Chart } from './charts/chart';
import { accuracySection } from './sections/accuracy';
import { answerSection } from './sections/answer';
import { costSection } from './sections/cost';
import { deploymentsSection } from './sections/deployments';
import { importanceSection } from './sections/importance';
import { mapSection } from './sections/map';
import { phasesSection } from './sections/phases';
import { samplesSection } from './sections/samples';
import { tracesSection } from './sections/traces';
import { whatIfSection } from './sections/what-if';
import { button, choice } from './ui/controls';
import { type Content, element, type Section } from './ui/dom';
import { notice } from './ui/parts';
import { ModelView } from './view/model-view';

function sectionsOf({ study, phases }: PageData, view: ModelView | undefined): Section[] {
  const sections = [
    study && answerSection(study),
    view && accuracySection(view),
    view && importanceSection(view),
    view && whatIfSection(view, phases?.times),
    view && mapSection(view),
    study && costSection(study.findings),
    phases && phasesSection(phases, view),
    phases && tracesSection(phases),
    study && deploymentsSection(study.rows),
    study && samplesSection(study),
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
  document.getElementById('summary')?.replaceWith(header(data), navigation(sections, view), main);
  for (const section of sections) {
    main.append(element('section', { id: section.id }, element('h2', {}, section.title), contentOf(section)));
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

function header({ title, study, phases }: PageData): HTMLElement {
  const facts = study
    ? [describeCounts(study.findings), study.stoppedBy && STOPS[study.stoppedBy], study.id]
    : [phases?.result.id];

  return element('header', {}, element('h1', {}, title), element('p', {}, facts.filter(Boolean).join(' · ')));
}

function navigation(sections: readonly Section[], view: ModelView | undefined): HTMLElement {
  const links = sections.map(({ id, title }) => element('li', {}, element('a', { href: `#${id}` }, title)));
  const metricChoice = view && view.metrics.length > 1 && choice('Metric', view.metrics, view.metric, String);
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

customElements.define('sonde-chart', Chart);
show(JSON.parse(document.getElementById('data')?.textContent ?? '{}')).catch(reportError);
