import type { Component, Step, StepReference } from './study';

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
