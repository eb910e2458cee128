import type { DeploymentResult, KeptDeployment, Leak } from '../contracts/deployment';
import { describeConfiguration } from '../space/dimension';
import { inRunningOrder, parentsOf, type StepNode, stepGraphOf } from '../study/layout';
import type { Study } from '../study/study';
import { formatNumber } from '../text/quantities';

/** The status, and then the metrics or what went wrong. */
export function describeOutcome({ status, metrics, failure }: KeptDeployment | DeploymentResult): string {
  const values = Object.entries(metrics).map(([name, value]) => `${name} ${formatNumber(value)}`);
  return `${status}: ${failure?.message ?? values.join(', ')}`;
}

export function describeKept(kept: KeptDeployment): string {
  const hosts = kept.hosts.map(
    ({ replica, address, ports, folder }) =>
      `  ${[replica, address, describeConfiguration(ports), folder].filter(Boolean).join('  ')}`,
  );
  return [describeOutcome(kept), 'It stays up until Ctrl-C:', ...hosts].join('\n');
}

export function describeLeak({ deploymentId, resource, reason }: Leak): string {
  return `Could not destroy ${resource} of ${deploymentId}: ${reason}`;
}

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
