import { LIMITS } from '../../limits';
import { describeUnknownDimension } from '../../space/check-configuration';
import { suggest } from '../../text/suggest';
import { HOST_CAPABILITIES } from '../hosts/kinds';
import { nodeName, parentsOf, type StepNode, stepGraphOf } from '../layout';
import type { Mistake, Path } from '../mistake';
import type { Component, OutputReference, Step, StepReference, Study } from '../study';

type StepGraph = ReadonlyMap<string, StepNode>;

export function* checkComponents(study: Study): Iterable<Mistake> {
  const { components, hosts } = study;
  const count = components.flatMap(({ steps }) => steps).length;
  if (count > LIMITS.steps) {
    // They are too many to check against each other.
    yield { path: [], message: `The study has ${count} steps, and may have ${LIMITS.steps}. Merge some` };
    return;
  }
  yield* checkMeasured(components);
  for (const component of components) {
    if (!Object.hasOwn(hosts, component.host)) {
      const message = `there is no host "${component.host}". ${suggest(component.host, Object.keys(hosts))}`;
      yield { path: ['components', component.name, 'host'], message };
    }
    yield* checkVariables(component, study);
    yield* checkUses(component, study);
  }
  const repeatedIds = components.flatMap(checkIds);
  yield* repeatedIds;
  if (repeatedIds.length > 0) return;
  const graph = stepGraphOf(components);
  for (const node of graph.values()) yield* checkReferences(graph, node);
  yield* checkCycles(graph);
  yield* checkSharedSnapshots(study);
}

function* checkMeasured(components: readonly Component[]): Iterable<Mistake> {
  const [first, ...others] = components.flatMap(({ name, replicas, steps }) =>
    steps.flatMap(({ measure }, index) => (measure ? [{ name, replicas, index }] : [])),
  );
  for (const { name, index } of others) {
    const message = 'only one step can be measured, and an earlier one is. Remove one "measure"';
    yield { path: ['components', name, 'steps', index, 'measure'], message };
  }
  if (!first) yield { path: ['components'], message: 'no step is measured. Add "measure: true" to one' };
  else if (first.replicas !== '1') {
    const message =
      'must be 1 where the measured step is. Move that step to a component of its own, which needs these replicas';
    yield { path: ['components', first.name, 'replicas'], message };
  }
}

function checkIds({ name, steps }: Component): Mistake[] {
  return steps.flatMap(({ id }, index) => {
    const isRepeated = steps.findIndex((step) => step.id === id) < index;
    const path = ['components', name, 'steps', index, 'id'];
    return isRepeated ? { path, message: `"${id}" is the id of an earlier step. Rename one` } : [];
  });
}

function* checkVariables({ name, steps }: Component, { space, secrets }: Study): Iterable<Mistake> {
  const given = [...space.dimensions.map((dimension) => dimension.name), ...secrets];
  for (const [index, { ports, inputs, env, ready }] of steps.entries()) {
    const path = ['components', name, 'steps', index];
    for (const [key, variables] of Object.entries({ ports, inputs: Object.keys(inputs), env: Object.keys(env) })) {
      for (const variable of variables.filter((each) => given.includes(each))) {
        const message = `"${variable}" would hide the dimension or secret of that name. Rename one`;
        yield { path: [...path, key], message };
      }
    }
    const port = ready?.kind === 'run' ? undefined : ready?.port;
    const known = steps.slice(0, index + 1).flatMap((step) => step.ports);
    if (typeof port !== 'string' || known.includes(port)) continue;
    const message = `"${port}" is not in the ports of this step or an earlier one. ${suggest(port, known)}`;
    yield { path: [...path, 'ready', 'port'], message };
  }
}

function* checkUses({ name, steps, snapshot }: Component, { space: { dimensions } }: Study): Iterable<Mistake> {
  for (const [index, { uses }] of steps.entries()) {
    const path = ['components', name, 'steps', index, 'uses'];
    if (uses && snapshot === false) {
      yield { path, message: 'needs snapshots to roll a kept host back. Remove "snapshot: false", or remove uses' };
    }
    for (const used of uses ?? []) {
      if (dimensions.every((each) => each.name !== used))
        yield { path, message: describeUnknownDimension(used, dimensions) };
    }
  }
}

function referencesOf({ component, step }: StepNode): { path: Path; reference: StepReference | OutputReference }[] {
  const path = ['components', component.name, 'steps', component.steps.indexOf(step)];
  return [
    ...step.needs.map((reference, index) => ({ path: [...path, 'needs', index], reference })),
    ...Object.entries(step.inputs).map(([name, reference]) => ({ path: [...path, 'inputs', name], reference })),
  ];
}

function checkReferences(graph: StepGraph, node: StepNode): Mistake[] {
  return referencesOf(node).flatMap(({ path, reference }) => {
    const name = nodeName(reference);
    const source = graph.get(name);
    if (!source) return { path, message: `there is no step "${name}". ${suggest(name, [...graph.keys()])}` };
    const outputs = knownOutputs(source.step);
    if (!('output' in reference) || !outputs || outputs.includes(reference.output)) return [];
    const { output } = reference;
    const fix = outputs.length > 0 ? suggest(output, outputs) : `Have it append ${output}=VALUE to "$SONDE_OUTPUT".`;
    return { path, message: `the step "${name}" writes no output "${output}". ${fix}` };
  });
}

function checkCycles(graph: StepGraph): Mistake[] {
  const mistakes: Mistake[] = [];
  const visited = new Set<StepNode>();
  const visit = (node: StepNode, trail: readonly StepNode[]): void => {
    if (trail.includes(node)) mistakes.push(cycleMistake(trail.slice(trail.indexOf(node))));
    if (visited.has(node)) return;
    visited.add(node);
    for (const parent of parentsOf(graph, node)) visit(parent, [...trail, node]);
  };
  for (const node of graph.values()) visit(node, []);
  return mistakes;
}

/** Each node of `cycle` waits for the next. The order of steps alone makes no cycle, so a reference is part of it. */
function cycleMistake(cycle: readonly StepNode[]): Mistake {
  const [{ path }] = cycle.flatMap((node, index) =>
    referencesOf(node).filter(({ reference }) => nodeName(reference) === cycle[(index + 1) % cycle.length].name),
  );
  const [first, ...others] = [...cycle, cycle[0]].map(({ name }) => name);
  const chain = `${first} waits for ${others.join(', which waits for ')}`;
  return { path, message: `the steps form a cycle: ${chain}. Remove one of these needs or inputs, or reorder steps.` };
}

/** Snapshots that would undo a neighbour's work. */
function checkSharedSnapshots({ components, hosts, parallel }: Study): Mistake[] {
  const outside = components
    .filter((component) => HOST_CAPABILITIES[hosts[component.host]?.kind]?.sharesWorkerFiles)
    .flatMap((component) => (component.snapshot || []).map((folder, index) => ({ component, folder, index })))
    .filter(({ folder }) => /^[/~]|(^|\/)\.\.(\/|$)/.test(folder));
  const sharerOf = (component: Component, folder: string): string | undefined => {
    if (component.replicas !== '1') return `the replicas of "${component.name}"`;
    if (parallel > 1) return 'deployments that run in parallel';
    const other = outside.find((entry) => entry.component !== component && overlap(entry.folder, folder));
    return other && `"${component.name}" and "${other.component.name}"`;
  };
  return outside.flatMap(({ component, folder, index }) => {
    const sharer = sharerOf(component, folder);
    if (!sharer) return [];
    const message = `${sharer} would share "${folder}" on this machine, and a restore by one would undo the work of another. Keep these files in the working directory.`;
    return { path: ['components', component.name, 'snapshot', index], message };
  });
}

function overlap(...folders: [string, string]): boolean {
  const [left, right] = folders.map((folder) => `${folder}/`.replace(/(\/\.?)+\//g, '/'));
  return left.startsWith(right) || right.startsWith(left);
}

/** A word without command substitution or escapes: bare, in single quotes or in double quotes. */
const WORD = String.raw`(?:[^\s'"\\\x60;&|<>()]|'[^'\n]*'|"(?:[^"\\\x60$\n]|\$(?!\())*")+`;
const OUTPUT_FILE = String.raw`"?\$\{?SONDE_OUTPUT\}?"?`;
const WRITES_ONE_OUTPUT = new RegExp(String.raw`^echo (?=["']?(\w+)=)${WORD} *>>? *${OUTPUT_FILE}$`);
const WRITES_NO_OUTPUT = new RegExp(`^(?:#.*|(?:true|:|echo|sleep|mkdir|touch|cd)(?: +${WORD})*)?$`);

/**
 * Every output that the step can have, its ports included. Undefined unless its script is plain enough to be sure,
 * since any program that it calls may write to SONDE_OUTPUT.
 */
function knownOutputs({ command, ports, ready }: Step): string[] | undefined {
  if (typeof command !== 'string' || ready?.kind === 'run') return undefined;
  const outputs = [...ports];
  for (const line of command.split(/\n|;|&&/).map((part) => part.trim())) {
    const written = WRITES_ONE_OUTPUT.exec(line)?.[1];
    if (written !== undefined) outputs.push(written);
    else if (!WRITES_NO_OUTPUT.test(line)) return undefined;
  }
  return outputs;
}
