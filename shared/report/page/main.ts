import { messageOf } from '../../errors';
import type { PageData } from '../page-data';
import { Chart } from './charts/chart';
import { type Content, element, type Section } from './dom';
import { Exploration } from './exploration';
import { header, navigation } from './header';
import { notice } from './parts';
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

function sectionsOf({ study, phases }: PageData, exploration: Exploration | undefined): Section[] {
  const sections = [
    study && answerSection(study),
    exploration && accuracySection(exploration),
    exploration && importanceSection(exploration),
    exploration && whatIfSection(exploration, phases?.times),
    exploration && mapSection(exploration),
    study && costSection(study.findings),
    phases && phasesSection(phases, exploration),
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
  const exploration = data.study && hasModel ? new Exploration(data.study) : undefined;
  const sections = sectionsOf(data, exploration);
  const main = element('main');
  document.getElementById('summary')?.replaceWith(header(data), navigation(sections, exploration), main);
  for (const section of sections) {
    main.append(element('section', { id: section.id }, element('h2', {}, section.title), contentOf(section)));
    performance.mark(section.id);
    // The answer can be read while the rest is being drawn.
    await new Promise((resolve) => setTimeout(resolve));
  }
  if (location.hash && scrollY === 0) document.getElementById(location.hash.slice(1))?.scrollIntoView();
  document.body.ariaBusy = 'false';
}

customElements.define('sonde-chart', Chart);
show(JSON.parse(document.getElementById('data')?.textContent ?? '{}')).catch(reportError);
