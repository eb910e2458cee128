import { InputError } from '../errors';
import { LIMITS } from '../limits';
import type { Configuration } from '../space/dimension';
import { evaluateNumber, parseExpression } from '../space/expression';
import { type StepNode, stepGraphOf } from './step-graph';
import type { Component } from './study';

export interface Replica {
  /** `master`, or `worker[2]` where a component may have several. */
  readonly name: string;
  readonly component: Component;
  /** From 1. */
  readonly number: number;
}

/** The application as one configuration shapes it. A component with no replicas is no part of it. */
export interface Layout {
  readonly components: readonly Component[];
  readonly replicas: readonly Replica[];
  readonly graph: ReadonlyMap<string, StepNode>;
}

export function layOut(components: readonly Component[], configuration: Configuration): Layout {
  const replicas = components.flatMap((component) =>
    Array.from({ length: replicaCount(component, configuration) }, (_, index) => ({
      name: component.replicas === '1' ? component.name : `${component.name}[${index + 1}]`,
      component,
      number: index + 1,
    })),
  );
  const steps = replicas.reduce((total, { component }) => total + component.steps.length, 0);
  // The limit of one component holds for all together, since each replica may have an activity pending and Temporal
  // allows a workflow 2,000.
  if (replicas.length > LIMITS.replicas || steps > LIMITS.steps) {
    throw new InputError(
      `a deployment may have ${LIMITS.replicas} replicas with ${LIMITS.steps} steps in all, and this one has ${replicas.length} with ${steps}. Use fewer replicas, or merge steps.`,
    );
  }
  const present = [...new Set(replicas.map(({ component }) => component))];
  return { components: present, replicas, graph: stepGraphOf(present) };
}

export function replicasOf({ replicas }: Layout, component: string): Replica[] {
  return replicas.filter((replica) => replica.component.name === component);
}

function replicaCount({ name, replicas }: Component, configuration: Configuration): number {
  const count = evaluateNumber(parseExpression(replicas), configuration);
  if (Number.isInteger(count) && count >= 0 && count <= LIMITS.replicas) return count;
  throw new InputError(
    `components.${name}.replicas: "${replicas}" comes to ${count}, and must be a whole number from 0 to ${LIMITS.replicas}.`,
  );
}
