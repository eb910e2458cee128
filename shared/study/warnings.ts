import { HOST_CAPABILITIES } from './hosts/kinds';
import type { Study } from './study';

/** Warns of what a study is allowed to say, but more often says by mistake. */
export function studyWarnings(study: Study): Warning[] {
  return [...mixedValues(study), ...crowdedPairs(study)];
}

function crowdedPairs({ compare, parallel, components, hosts }: Study): Warning[] {
  const measured = components.find(({ steps }) => steps.some((step) => step.measure));
  if (!compare || parallel <= 1 || !measured) return [];
  if (!HOST_CAPABILITIES[hosts[measured.host].kind].sharesWorkerProcessors) return [];
  const message =
    'With "parallel" above 1, both halves of a pair run at once. On one machine they disturb each other, which can hide a change. Remove "parallel" unless each deployment has its own machine.';
  return [{ kind: 'crowded-pairs', message }];
}

function mixedValues({ space }: Study): Warning[] {
  return space.dimensions.flatMap((dimension) => {
    if (dimension.kind !== 'categories') return [];
    const words = dimension.values.filter((value) => typeof value !== 'number');
    if (words.length === 0 || words.length === dimension.values.length) return [];
    const word = JSON.stringify(words[0]);
    const message = `"${dimension.name}" mixes numbers with ${word}, so all its values are unordered categories. If that is meant, put quotes around the numbers.`;
    return { kind: 'mixed-values', message };
  });
}

/** Something that the user should know before trusting a result. It is data, shown alike in the terminal and the report. */
export interface Warning {
  /** Stable and in kebab case, for programs to match on: `drift`, `small-budget`. */
  readonly kind: string;
  /** Plain sentences: what was seen, the likely cause, and what to try. */
  readonly message: string;
}
