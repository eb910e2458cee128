import { inRunningOrder, parentsOf, type StepNode, stepGraphOf } from '../study/step-graph';
import type { Study } from '../study/study';

/** The step graph as text: a line for each step, in an order in which they could run. */
export function describeSteps({ components }: Pick<Study, 'components'>): string {
  const stages = stepGraphOf(components);
  const width = Math.max(...[...stages.keys()].map((name) => name.length));
  return inRunningOrder(stages)
    .map((stage) => `${stage.name.padEnd(width)}  ${notesOn(stage, parentsOf(stages, stage)).join('; ')}`.trimEnd())
    .join('\n');
}

function notesOn({ component, step }: StepNode, parents: readonly StepNode[]): string[] {
  return [
    component.replicas !== '1' && `× ${component.replicas}`,
    step.isService && 'service',
    step.measure && 'measured',
    parents.length > 0 && `after ${parents.map(({ name }) => name).join(', ')}`,
  ].filter((note) => note !== false);
}
