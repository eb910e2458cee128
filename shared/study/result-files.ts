import type { Findings } from '../contracts/findings';
import type { Sample } from '../contracts/sample';
import { samplesCsv } from '../formats/samples-csv';
import type { Model } from '../models/model';
import type { Problem } from './study';

export interface Results {
  readonly problem: Problem;
  /** A study passes its stored samples, whose timelines the report draws. */
  readonly samples: readonly Sample[];
  readonly model: Model;
  /** Written as it is, with whatever it has beside the findings. */
  readonly result: Findings;
}

/** The text of each file in a study's folder, by its name. */
export function resultFiles({ problem, samples, model, result }: Results): Record<string, string> {
  return {
    'samples.csv': samplesCsv(problem, samples),
    'model.json': `${JSON.stringify(model)}\n`,
    'result.json': `${JSON.stringify(result, null, 2)}\n`,
  };
}
