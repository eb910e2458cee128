import { type Configuration, valueIn } from '../space/dimension';
import { resolveFields } from '../study/hosts/fields';
import {
  ancestorsOf,
  inRunningOrder,
  type Layout,
  parentsOf,
  replicasOf,
  type StepNode,
  stepGraphOf,
} from '../study/layout';
import type { Component, Step, Study } from '../study/study';
import type { PlannedStep } from './launch';

/** The part of a configuration that a step sees. */
export function seenBy({ uses }: Pick<Step, 'uses'>, configuration: Configuration): Configuration {
  return uses
    ? Object.fromEntries(Object.entries(configuration).filter(([name]) => uses.includes(name)))
    : configuration;
}

/** The dimensions that a step does not see. */
export function hiddenFrom({ uses }: Step, { space }: Pick<Study, 'space'>): string[] {
  return uses ? space.dimensions.map(({ name }) => name).filter((name) => !uses.includes(name)) : [];
}

/** Whether a study ever hands hosts from one deployment to the next. */
export function keepsHosts(components: readonly Component[]): boolean {
  return firstSteps(stepGraphOf(components)).length > 0 && components.every(({ snapshot }) => snapshot !== false);
}

/** The steps with `uses` that wait for nothing. Hosts are kept only while one of them is unchanged. */
function firstSteps(graph: ReadonlyMap<string, StepNode>): StepNode[] {
  return [...graph.values()].filter((node) => !runsAlways(node) && parentsOf(graph, node).length === 0);
}

function runsAlways({ step }: StepNode): boolean {
  return step.measure || !step.uses;
}

/** The same for two configurations that ask for the same hosts, and as many of each. */
export function hostsKey({ hosts }: Pick<Study, 'hosts'>, layout: Layout, configuration: Configuration): string {
  return JSON.stringify(
    layout.components.map(({ name, host }) => [
      name,
      replicasOf(layout, name).length,
      resolveFields(hosts[host], configuration),
    ]),
  );
}

/**
 * Which steps can be kept from one deployment to the next, and where each host can be rolled back to.
 *
 * A step changes the files of its own host, and through the services that it waits for, those of others. So the steps
 * that can be kept run one at a time for each host that they reach, and layer n of a host holds its files after n of them.
 */
export class Layers {
  /** The steps that can be kept, each after all that it waits for. */
  readonly lasting: readonly StepNode[];
  /** By component: the lasting steps that reach its hosts, in order. */
  private readonly histories = new Map<string, StepNode[]>();
  /** What each lasting step waits for directly, the step before it on each host that it reaches included. */
  private readonly earlier = new Map<StepNode, StepNode[]>();
  private readonly dimensions = new Map<StepNode, string[]>();

  constructor(private readonly graph: ReadonlyMap<string, StepNode>) {
    const parents = (node: StepNode): StepNode[] => parentsOf(graph, node);
    const candidates = worthKeeping(inRunningOrder(graph), parents, runsAlways);
    for (const node of candidates) this.noteDimensions(node, parents(node));
    // What depends on fewer dimensions goes first, since all that follows a step on a host runs again with it.
    this.lasting = candidates.toSorted((one, other) => this.dimensionsOf(one).length - this.dimensionsOf(other).length);
    for (const node of this.lasting) {
      const reached = this.reachOf(node);
      const earlier = [...parents(node), ...reached.flatMap((component) => this.historyOf(component).slice(-1))];
      for (const component of reached) this.histories.set(component, [...this.historyOf(component), node]);
      this.earlier.set(node, earlier);
      this.noteDimensions(node, earlier);
    }
  }

  /** Those whose change makes a lasting step run again. */
  dimensionsOf(node: StepNode): readonly string[] {
    return this.dimensions.get(node) ?? [];
  }

  /** Whether some first step is the same after the given dimensions have changed. */
  survive(changed: readonly string[]): boolean {
    return firstSteps(this.graph).some(({ step }) => !step.uses?.some((name) => changed.includes(name)));
  }

  /** The steps that need not run again after the given dimensions have changed, nor after those that are spoiled. */
  keptAfter(changed: readonly string[], isSpoiled: (node: StepNode) => boolean = () => false): StepNode[] {
    return worthKeeping(
      this.lasting,
      (node) => this.earlier.get(node) ?? [],
      (node) => isSpoiled(node) || this.dimensionsOf(node).some((name) => changed.includes(name)),
    );
  }

  /** The layer of the component's hosts that holds the work of just these steps. */
  layerAfter(component: string, kept: readonly StepNode[]): number {
    return this.historyOf(component).filter((node) => kept.includes(node)).length;
  }

  /**
   * The steps to walk, with a stage that saves each layer. `kept` is given when the hosts have been rolled back, and of
   * those steps only the services start again. A lone host needs no such stages, since each step saves its own layer.
   */
  stages(layout: Layout, kept?: readonly StepNode[]): PlannedStep[] {
    const services = (kept ?? []).filter(({ step }) => step.isService);
    const layerOf = (component: string, before?: StepNode): PlannedStep[] => {
      const history = this.historyOf(component);
      const layer = before ? history.indexOf(before) : history.length;
      if (layout.replicas.length === 1 || (kept && layer <= this.layerAfter(component, kept))) return [];
      const replicas = namesOf(replicasOf(layout, component));
      const needs = namesOf([...history.slice(0, layer).slice(-1), ...services]);
      return [{ name: `${component} layer ${layer}`, stepId: '', layer, replicas, needs }];
    };
    const lasting = this.lasting.filter((node) => !kept?.includes(node));
    const others = inRunningOrder(this.graph).filter((node) => !this.lasting.includes(node));
    return [
      ...services.map((node) => stageOf(layout, node, namesOf([...ancestorsOf(this.graph, node)]))),
      ...lasting.flatMap((node) => {
        const layers = this.reachOf(node).flatMap((component) => layerOf(component, node));
        return [...layers, stageOf(layout, node, namesOf([...layers, ...services]))];
      }),
      ...layout.components.flatMap(({ name }) => layerOf(name)),
      ...others.map((node) => {
        const layers = this.reachOf(node).flatMap((component) => layerOf(component));
        return stageOf(layout, node, namesOf([...layers, ...services]));
      }),
    ];
  }

  /**
   * The components whose files it may change. For a step that always runs, caution costs nothing, so that counts every
   * component that it waits for.
   */
  private reachOf(node: StepNode): string[] {
    const isLasting = this.dimensions.has(node);
    const reached = [...ancestorsOf(this.graph, node)].filter(({ step }) => step.isService || !isLasting);
    return [...new Set([node, ...reached].map(({ component }) => component.name))];
  }

  private historyOf(component: string): readonly StepNode[] {
    return this.histories.get(component) ?? [];
  }

  private noteDimensions(node: StepNode, earlier: readonly StepNode[]): void {
    const inherited = earlier.flatMap((each) => this.dimensionsOf(each));
    this.dimensions.set(node, [...new Set([...inherited, ...(node.step.uses ?? [])])]);
  }
}

export function stageOf(layout: Layout, node: StepNode, moreNeeds: readonly string[] = []): PlannedStep {
  return {
    name: node.name,
    stepId: node.step.id,
    replicas: replicasOf(layout, node.component.name).map((replica) => replica.name),
    needs: [...new Set([...node.needs, ...moreNeeds])],
  };
}

/** The dimensions that differ, those that are active in only one configuration included. */
export function changedBetween(before: Configuration, after: Configuration): string[] {
  return Object.keys({ ...before, ...after }).filter((name) => valueIn(before, name) !== valueIn(after, name));
}

/**
 * The steps that need not run again, nor wait for one that must. A service has to start in any case, so it is kept only
 * under a kept step. Any other starts from the files that it first saw, exactly as in a fresh deployment.
 */
function worthKeeping(
  ordered: readonly StepNode[],
  earlierOf: (node: StepNode) => readonly StepNode[],
  mustRun: (node: StepNode) => boolean,
): StepNode[] {
  const unchanged = new Set<StepNode>();
  for (const node of ordered) {
    if (!mustRun(node) && earlierOf(node).every((each) => unchanged.has(each))) unchanged.add(node);
  }
  const kept = new Set([...unchanged].filter(({ step }) => !step.isService));
  for (const node of kept) for (const each of earlierOf(node)) kept.add(each);
  return ordered.filter((node) => kept.has(node));
}

function namesOf(items: readonly { readonly name: string }[]): string[] {
  return items.map(({ name }) => name);
}
