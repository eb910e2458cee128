import { samplesCsv } from '../formats/samples-csv';
import type { Problem } from '../study/study';
import type { PhasesPart, StudyPart } from './input';
import { renderReport } from './render';

export interface Results extends StudyPart {
  readonly problem: Problem;
  readonly phases?: PhasesPart;
}

/** The text of each file in a study's folder, by its name. */
export function resultFiles({ problem, phases, ...study }: Results): Record<string, string> {
  return {
    'samples.csv': samplesCsv(problem, study.samples),
    'model.json': `${JSON.stringify(study.model)}\n`,
    'result.json': `${JSON.stringify(study.result, null, 2)}\n`,
    'report.html': renderReport({ study, phases }),
  };
}
