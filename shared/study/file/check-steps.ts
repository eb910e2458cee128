import { suggest } from '../../text/suggest';
import { HOST_CAPABILITIES } from '../hosts/kinds';
import { nodeName, parentsOf, type StepNode, stepGraphOf } from '../step-graph';
import type { Component, OutputReference, Step, StepReference, Study } from '../study';

export interface StepProblem {
  /** Into the study file, from `components`. */
  readonly path: (string | number)[];
  readonly message: string;
}

type Stages = ReadonlyMap<string, StepNode>;
type Application = Pick<Study, 'components' | 'hosts' | 'parallel'>;

/** Unknown steps and outputs, cycles, and snapshots that would undo a neighbour's work. */
export function checkSteps(study: Application): StepProblem[] {
  const stages = stepGraphOf(study.components);
  return [
    ...[...stages.values()].flatMap((stage) => checkReferences(stages, stage)),
    ...checkCycles(stages),
    ...checkSharedSnapshots(study),
  ];
}

function pathOf({ component, step }: StepNode): (string | number)[] {
  return ['components', component.name, 'steps', component.steps.indexOf(step)];
}

function referencesOf(stage: StepNode): { path: (string | number)[]; reference: StepReference | OutputReference }[] {
  const { needs, inputs } = stage.step;
  return [
    ...needs.map((reference, index) => ({ path: [...pathOf(stage), 'needs', index], reference })),
    ...Object.entries(inputs).map(([name, reference]) => ({ path: [...pathOf(stage), 'inputs', name], reference })),
  ];
}

function checkReferences(stages: Stages, stage: StepNode): StepProblem[] {
  return referencesOf(stage).flatMap(({ path, reference }) => {
    const name = nodeName(reference);
    const source = stages.get(name);
    if (!source) return { path, message: `there is no step "${name}". ${suggest(name, [...stages.keys()])}` };
    const outputs = knownOutputs(source.step);
    if (!('output' in reference) || !outputs || outputs.includes(reference.output)) return [];
    const { output } = reference;
    const fix = outputs.length > 0 ? suggest(output, outputs) : `Have it append ${output}=VALUE to "$SONDE_OUTPUT".`;
    return { path, message: `the step "${name}" writes no output "${output}". ${fix}` };
  });
}

function checkCycles(stages: Stages): StepProblem[] {
  const problems: StepProblem[] = [];
  const visited = new Set<StepNode>();
  const visit = (stage: StepNode, trail: readonly StepNode[]): void => {
    if (trail.includes(stage)) problems.push(cycleProblem(trail.slice(trail.indexOf(stage))));
    if (visited.has(stage)) return;
    visited.add(stage);
    for (const parent of parentsOf(stages, stage)) visit(parent, [...trail, stage]);
  };
  for (const stage of stages.values()) visit(stage, []);
  return problems;
}

/** Each stage of `cycle` waits for the next. The order of steps alone makes no cycle, so a reference is part of it. */
function cycleProblem(cycle: readonly StepNode[]): StepProblem {
  const [{ path }] = cycle.flatMap((stage, index) =>
    referencesOf(stage).filter(({ reference }) => nodeName(reference) === cycle[(index + 1) % cycle.length].name),
  );
  const [first, ...others] = [...cycle, cycle[0]].map(({ name }) => name);
  const chain = `${first} waits for ${others.join(', which waits for ')}`;
  return { path, message: `the steps form a cycle: ${chain}. Remove one of these needs or inputs, or reorder steps.` };
}

function checkSharedSnapshots({ components, hosts, parallel }: Application): StepProblem[] {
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
export function knownOutputs({ command, ports, ready }: Step): string[] | undefined {
  if (typeof command !== 'string' || ready?.kind === 'run') return undefined;
  const outputs = [...ports];
  for (const line of command.split(/\n|;|&&/).map((part) => part.trim())) {
    const written = WRITES_ONE_OUTPUT.exec(line)?.[1];
    if (written !== undefined) outputs.push(written);
    else if (!WRITES_NO_OUTPUT.test(line)) return undefined;
  }
  return outputs;
}
