import { suggest } from '../../text/suggest';
import { HOST_CAPABILITIES } from '../hosts/kinds';
import type { Mistake } from '../mistake';
import { mistakeIf, type Path } from '../mistake';
import { nodeName, parentsOf, type StepNode, stepGraphOf } from '../step-graph';
import type { Component, OutputReference, Step, StepReference, Study } from '../study';

export function checkComponents(study: Study): Mistake[] {
  const repeatedIds = study.components.flatMap(checkIds);
  return [
    ...checkMeasured(study.components),
    ...study.components.flatMap((component) => [...checkHost(component, study), ...checkVariables(component, study)]),
    ...(repeatedIds.length > 0 ? repeatedIds : checkSteps(study)),
  ];
}

function checkMeasured(components: readonly Component[]): Mistake[] {
  const measured = components.flatMap(({ name, replicas, steps }) =>
    steps.flatMap(({ measure }, index) => (measure ? [{ name, replicas, index }] : [])),
  );
  if (measured.length === 0)
    return [{ path: ['components'], message: 'no step is measured. Add "measure: true" to one' }];
  const [first, ...others] = measured;
  const mistakes = others.map(
    ({ name, index }): Mistake => ({
      path: ['components', name, 'steps', index, 'measure'],
      message: 'only one step can be measured, and an earlier one is. Remove one "measure"',
    }),
  );
  if (first.replicas === '1') return mistakes;
  const message =
    'must be 1 where the measured step is. Move that step to a component of its own, which needs these replicas';
  return [...mistakes, { path: ['components', first.name, 'replicas'], message }];
}

function checkIds({ name, steps }: Component): Mistake[] {
  return steps.flatMap(({ id }, index) => {
    const isRepeated = steps.findIndex((step) => step.id === id) < index;
    const path = ['components', name, 'steps', index, 'id'];
    return mistakeIf(isRepeated, path, `"${id}" is the id of an earlier step. Rename one`);
  });
}

function checkHost({ name, host }: Component, { hosts }: Study): Mistake[] {
  if (Object.hasOwn(hosts, host)) return [];
  const message = `there is no host "${host}". ${suggest(host, Object.keys(hosts))}`;
  return [{ path: ['components', name, 'host'], message }];
}

function checkVariables({ name, steps }: Component, { space, secrets }: Study): Mistake[] {
  const given = [...space.dimensions.map((dimension) => dimension.name), ...secrets];
  return steps.flatMap(({ ports, inputs, env, ready }, index) => {
    const path = ['components', name, 'steps', index];
    const mistakes = Object.entries({ ports, inputs: Object.keys(inputs), env: Object.keys(env) }).flatMap(
      ([key, variables]) =>
        variables.flatMap((variable) => {
          const message = `"${variable}" would hide the dimension or secret of that name. Rename one`;
          return mistakeIf(given.includes(variable), [...path, key], message);
        }),
    );
    const port = ready?.kind === 'run' ? undefined : ready?.port;
    const known = steps.slice(0, index + 1).flatMap((step) => step.ports);
    if (typeof port !== 'string' || known.includes(port)) return mistakes;
    const message = `"${port}" is not in the ports of this step or an earlier one. ${suggest(port, known)}`;
    return [...mistakes, { path: [...path, 'ready', 'port'], message }];
  });
}

type StepGraph = ReadonlyMap<string, StepNode>;

/** Unknown steps and outputs, cycles, and snapshots that would undo a neighbour's work. */
function checkSteps(study: Study): Mistake[] {
  const graph = stepGraphOf(study.components);
  return [
    ...[...graph.values()].flatMap((node) => checkReferences(graph, node)),
    ...checkCycles(graph),
    ...checkSharedSnapshots(study),
  ];
}

function pathOf({ component, step }: StepNode): Path {
  return ['components', component.name, 'steps', component.steps.indexOf(step)];
}

function referencesOf(node: StepNode): { path: Path; reference: StepReference | OutputReference }[] {
  const { needs, inputs } = node.step;
  return [
    ...needs.map((reference, index) => ({ path: [...pathOf(node), 'needs', index], reference })),
    ...Object.entries(inputs).map(([name, reference]) => ({ path: [...pathOf(node), 'inputs', name], reference })),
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
