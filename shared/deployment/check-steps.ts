import type { Component, OutputReference, StepReference, Study } from '../study/study';
import { suggest } from '../text/suggest';
import { knownOutputs } from './known-outputs';
import { parentsOf, type Stage, stageName, stagesOf } from './stages';

export interface StepProblem {
  /** Into the study file, from `components`. */
  readonly path: (string | number)[];
  readonly message: string;
}

type Stages = ReadonlyMap<string, Stage>;
type Application = Pick<Study, 'components' | 'hosts' | 'parallel'>;

/** Unknown steps and outputs, cycles, and snapshots that would undo a neighbour's work. */
export function checkSteps(study: Application): StepProblem[] {
  const stages = stagesOf(study.components);
  return [
    ...[...stages.values()].flatMap((stage) => checkReferences(stages, stage)),
    ...checkCycles(stages),
    ...checkSharedSnapshots(study),
  ];
}

function pathOf({ component, step }: Stage): (string | number)[] {
  return ['components', component.name, 'steps', component.steps.indexOf(step)];
}

function referencesOf(stage: Stage): { path: (string | number)[]; reference: StepReference | OutputReference }[] {
  const { needs, inputs } = stage.step;
  return [
    ...needs.map((reference, index) => ({ path: [...pathOf(stage), 'needs', index], reference })),
    ...Object.entries(inputs).map(([name, reference]) => ({ path: [...pathOf(stage), 'inputs', name], reference })),
  ];
}

function checkReferences(stages: Stages, stage: Stage): StepProblem[] {
  return referencesOf(stage).flatMap(({ path, reference }) => {
    const name = stageName(reference);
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
  const visited = new Set<Stage>();
  const visit = (stage: Stage, trail: readonly Stage[]): void => {
    if (trail.includes(stage)) problems.push(cycleProblem(trail.slice(trail.indexOf(stage))));
    if (visited.has(stage)) return;
    visited.add(stage);
    for (const parent of parentsOf(stages, stage)) visit(parent, [...trail, stage]);
  };
  for (const stage of stages.values()) visit(stage, []);
  return problems;
}

/** Each stage of `cycle` waits for the next. The order of steps alone makes no cycle, so a reference is part of it. */
function cycleProblem(cycle: readonly Stage[]): StepProblem {
  const [{ path }] = cycle.flatMap((stage, index) =>
    referencesOf(stage).filter(({ reference }) => stageName(reference) === cycle[(index + 1) % cycle.length].name),
  );
  const [first, ...others] = [...cycle, cycle[0]].map(({ name }) => name);
  const chain = `${first} waits for ${others.join(', which waits for ')}`;
  return { path, message: `the steps form a cycle: ${chain}. Remove one of these needs or inputs, or reorder steps.` };
}

function checkSharedSnapshots({ components, hosts, parallel }: Application): StepProblem[] {
  const outside = components
    .filter((component) => hosts[component.host]?.kind === 'local')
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
