// Reads what a cluster says when it has no room for a pod, to tell a wait from a hopeless case.
import type { V1Node } from '@kubernetes/client-node';
import { poolsOf } from '../../../shared/study/hosts/kinds';
import type { HostRequest } from '../host';
import { resourcesOf } from './definition';

/** Amounts by the names that Kubernetes gives resources: `cpu`, `memory` and `pods`. */
type Amounts = Readonly<Record<string, number>>;

/** The pods of one component. */
export interface Demand {
  readonly each: Amounts;
  readonly count: number;
}

const UNITS: Amounts = { n: 1e-9, u: 1e-6, m: 1e-3, k: 1e3, M: 1e6, G: 1e9, T: 1e12, P: 1e15, E: 1e18 };
/** Sums of thousandths are not exact. */
const ROUNDING = 1 + 1e-12;
/** Nodes that are starting, cordoned or under pressure, and volumes that are being made. */
const PASSING = /node(\.cloudprovider)?\.kubernetes\.io\/|were unschedulable|unbound|waiting for/;

export function parseQuantity(quantity: string): number {
  const [, amount, unit, isBinary] = /^(.*?)([a-zA-Z]?)(i?)$/.exec(quantity) as RegExpExecArray;
  return Number(amount) * (isBinary ? 1024 ** ('KMGTPE'.indexOf(unit) + 1) : (UNITS[unit] ?? 1));
}

/** What the deployment needs at once in this pod's namespace. It is a lower bound, since `pod:` may ask for more. */
export function demandsOf({ spec: own, fleet }: HostRequest<'kubernetes'>): Demand[] {
  return fleet.flatMap(({ spec, names }) => {
    if (spec.kind !== 'kubernetes' || poolsOf(spec)[0] !== poolsOf(own)[0] || names.length === 0) return [];
    const { cpu = '0', memory = '0' } = resourcesOf(spec);
    return { each: { cpu: parseQuantity(cpu), memory: parseQuantity(memory), pods: 1 }, count: names.length };
  });
}

function totalOf(demands: readonly Demand[], resource: string): number {
  return demands.reduce((total, { each, count }) => total + count * (each[resource] ?? 0), 0);
}

/** Whether the deployment would pass the quota of an "exceeded quota" message even if nothing else used it. */
export function neverFitsQuota(message: string, demands: readonly Demand[]): boolean {
  const listed = (word: string): Map<string, number> => {
    const pairs = new RegExp(`${word}: (\\S+?),?(?: |$)`).exec(message)?.[1].split(',') ?? [];
    return new Map(pairs.map((pair) => pair.split('=')).map(([name, amount]) => [name, parseQuantity(amount)]));
  };
  const requested = listed('requested');
  return [...listed('limited')].some(([name, limit]) => {
    const total = totalOf(demands, name.replace(/^(requests\.|limits\.|count\/)/, ''));
    return Math.max(requested.get(name) ?? 0, total) > limit * ROUNDING;
  });
}

/** Whether the deployment would not fit even if it had all the nodes to itself. With no nodes, nothing is known. */
export function neverFitsNodes(nodes: readonly V1Node[], demands: readonly Demand[]): boolean {
  const resources = ['cpu', 'memory', 'pods'];
  const sizeOf = ({ status }: V1Node, resource: string): number =>
    parseQuantity(status?.allocatable?.[resource] ?? 'Infinity') * ROUNDING;
  const overNodes = (amount: (node: V1Node) => number): number => nodes.reduce((sum, node) => sum + amount(node), 0);
  const placesFor = ({ each }: Demand): number =>
    overNodes((node) => Math.floor(Math.min(...resources.map((name) => sizeOf(node, name) / each[name]))));
  return (
    nodes.length > 0 &&
    (demands.some((demand) => placesFor(demand) < demand.count) ||
      resources.some((name) => overNodes((node) => sizeOf(node, name)) < totalOf(demands, name)))
  );
}

export interface SchedulerVerdict {
  readonly reasons: string;
  /** `busy` unless the scheduler says of every node that emptying it would not help. */
  readonly nodes: 'busy' | 'too small' | 'unsuitable';
}

/** Reads "0/3 nodes are available: REASONS. preemption: 0/3 nodes are available: 3 Preemption is not helpful…". */
export function readScheduler(message: string): SchedulerVerdict {
  const reasons = message.replace(/\.? (no new claims to deallocate|preemption:).*|\.$/s, '');
  if (/persistentvolumeclaim \S+ not found/.test(reasons)) return { reasons, nodes: 'unsuitable' };
  const isHopeless = /preemption: 0\/(\d+) nodes are available: \1 Preemption is not helpful/.test(message);
  if (!isHopeless || PASSING.test(reasons)) return { reasons, nodes: 'busy' };
  if (!reasons.includes('Insufficient')) return { reasons, nodes: 'unsuitable' };
  // A taint that is not named may be that of a large node which is only starting.
  return { reasons, nodes: reasons.includes('taint(s)') ? 'busy' : 'too small' };
}
