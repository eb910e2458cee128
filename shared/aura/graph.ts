import { InputError } from '../errors';
import { numberRepeats } from '../formats/cells/text';
import { suggest } from '../text/suggest';
import { quote } from '../text/wording';
import type { Module } from './description';

/** A script of a module, with the names that it has in the study. */
export interface ScriptNode {
  readonly module: Module;
  readonly component: string;
  readonly id: string;
  readonly file: string;
  /** The scripts whose messages it gets, in order. */
  readonly senders: ScriptNode[];
}

const LONGEST_NAME = 50;

/** Every script in the order of the description, joined to those that it waits for. */
export function scriptGraph(modules: readonly Module[], fileName: string): ScriptNode[] {
  const components = partNames(modules.map(({ name }) => name));
  const nodes = new Map<string, ScriptNode>();
  const problems: string[] = [];
  const receivers = modules.flatMap((module, at) => {
    const ids = partNames(module.scripts.map(({ seq, file }) => `${seq}-${file.replace(/^.*\/|\.\w+$/g, '')}`));
    return module.scripts.map(({ seq, file, input }, position) => {
      const key = `${module.name}/${seq}`;
      if (nodes.has(key)) problems.push(`${fileName}: two scripts are both ${quote(key)}. Change one's module or seq.`);
      const node: ScriptNode = { module, component: components[at], id: ids[position], file, senders: [] };
      nodes.set(key, node);
      return { key, node, input };
    });
  });
  for (const { key, node, input } of receivers) {
    for (const reference of input) {
      const sender = nodes.get(reference.trim());
      if (sender) node.senders.push(sender);
      else
        problems.push(
          `${fileName}: ${key} has the input ${quote(reference)}, which is no script. ${suggest(reference, [...nodes.keys()])}`,
        );
    }
  }
  if (problems.length > 0) throw new InputError(problems);
  return [...nodes.values()];
}

/** The script that stands for the application's work: the last one of a single module, after the longest chain. */
export function finalScript(nodes: readonly ScriptNode[]): ScriptNode | undefined {
  const depths = new Map<ScriptNode, number>();
  const depthOf = (node: ScriptNode): number => {
    if (!depths.has(node)) {
      // Set first, so that a cycle ends here and is reported by the study's own checks.
      depths.set(node, 0);
      const previous = nodes[nodes.indexOf(node) - 1];
      const before = previous?.module === node.module ? [previous, ...node.senders] : node.senders;
      depths.set(node, 1 + Math.max(0, ...before.map(depthOf)));
    }
    return depths.get(node) ?? 0;
  };
  const single = lastScripts(nodes).filter(({ module }) => module.multiplicity === 1);
  return single.sort((left, right) => depthOf(left) - depthOf(right)).at(-1);
}

/** The last script of each module. */
export function lastScripts(nodes: readonly ScriptNode[]): ScriptNode[] {
  return nodes.filter((node, at) => nodes[at + 1]?.module !== node.module);
}

function partNames(names: readonly string[]): string[] {
  const plain = names.map((name) => name.replace(/[^\w-]+/g, '-').replace(/^-+/, ''));
  return numberRepeats(plain.map((name) => name.slice(0, LONGEST_NAME) || 'module'));
}
