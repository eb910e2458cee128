import { InputError } from '../errors';
import { LIMITS } from '../limits';
import type { Configuration } from '../space/dimension';
import { evaluateNumber, parseExpression } from '../space/expression';
import type { Component, Step, StepReference } from './study';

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

/** One step of a component, whatever the number of replicas that run it. */
export interface StepNode {
  /** Such as `worker.install`. */
  readonly name: string;
  readonly component: Component;
  readonly step: Step;
  /** The step before it, which each replica must itself have finished. */
  readonly previous?: string;
  /** The steps that must have finished on all their replicas: its `needs`, and the sources of its `inputs`. */
  readonly needs: readonly string[];
}

export function nodeName({ component, step }: StepReference): string {
  return `${component}.${step}`;
}

/** By name, in the order of the study file. */
export function stepGraphOf(components: readonly Component[]): Map<string, StepNode> {
  const graph = components.flatMap((component) => {
    const names = component.steps.map(({ id }) => nodeName({ component: component.name, step: id }));
    return component.steps.map((step, index) => ({
      name: names[index],
      component,
      step,
      previous: names[index - 1],
      needs: [...new Set([...step.needs, ...Object.values(step.inputs)].map(nodeName))],
    }));
  });
  return new Map(graph.map((node) => [node.name, node]));
}

/** What it waits for directly. A name that is not in the graph is left out. */
export function parentsOf(graph: ReadonlyMap<string, StepNode>, { previous, needs }: StepNode): StepNode[] {
  return [...new Set([previous, ...needs])].flatMap((name) => (name && graph.get(name)) || []);
}

/** All that it waits for, directly or not. It includes the node itself only when that is part of a cycle. */
export function ancestorsOf(graph: ReadonlyMap<string, StepNode>, node: StepNode): Set<StepNode> {
  const ancestors = new Set(parentsOf(graph, node));
  for (const ancestor of ancestors) for (const parent of parentsOf(graph, ancestor)) ancestors.add(parent);
  return ancestors;
}

/** Each node comes after all that it waits for, since it has more ancestors than any of them. */
export function inRunningOrder(graph: ReadonlyMap<string, StepNode>): StepNode[] {
  return [...graph.values()]
    .map((node) => ({ node, rank: ancestorsOf(graph, node).size }))
    .sort((left, right) => left.rank - right.rank)
    .map(({ node }) => node);
}
