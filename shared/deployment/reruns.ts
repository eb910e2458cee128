import { mean, sum } from '../numerics/statistics';
import { parseExpression } from '../space/expression';
import { fieldsOf } from '../study/hosts/fields';
import { ancestorsOf, inRunningOrder, type StepNode, stepGraphOf } from '../study/layout';
import { textIn } from '../study/mentions';
import type { StoredSample } from '../study/sample';
import type { Study } from '../study/study';
import type { Warning } from '../study/warnings';
import { formatPercent, formatSeconds } from '../text/quantities';
import { stepSeconds } from './arrange';
import { hiddenFrom, keepsHosts, Layers } from './layers';

/** With every step and the whole set-up quicker than these, keeping hosts saves too little to be worth a warning. */
const DEAR_SECONDS = { step: 0.5, setUp: 20 };

/** What follows when one dimension alone changes between two deployments. */
export interface Rerun {
  readonly dimension: string;
  readonly needsFreshHosts: boolean;
  /** The steps that run again, such as `main.load`. */
  readonly steps: readonly string[];
  /** The services that are started again on the restored files, under steps that are kept. */
  readonly restarts: readonly string[];
}

/** Undefined for a study with no `uses`, where every deployment has fresh hosts. */
export function rerunsOf(study: Study): Rerun[] | undefined {
  if (!hasUses(study)) return undefined;
  const graph = stepGraphOf(study.components);
  const layers = new Layers(graph);
  const ofHosts = dimensionsOfHosts(study);
  return study.space.dimensions.map(({ name: dimension }) => {
    const isKept = keepsHosts(study.components) && !ofHosts.includes(dimension) && layers.survive([dimension]);
    const kept = isKept ? layers.keptAfter([dimension]) : [];
    return {
      dimension,
      needsFreshHosts: !isKept,
      steps: inRunningOrder(graph).flatMap((node) => (kept.includes(node) ? [] : node.name)),
      restarts: kept.flatMap(({ name, step }) => (step.isService ? name : [])),
    };
  });
}

/** Lines for `sonde plan`. There are none for a study with no `uses`. */
export function describeReruns(study: Study): string[] {
  const reruns = rerunsOf(study);
  if (!reruns) return [];
  const reason = whyNeverKept(study);
  if (reason) return [`Every deployment gets fresh hosts, since ${reason}`];
  const width = Math.max(...reruns.map(({ dimension }) => dimension.length));
  const describe = ({ needsFreshHosts, steps, restarts }: Rerun): string => {
    if (needsFreshHosts) return 'every step, on fresh hosts';
    return steps.join(', ') + (restarts.length > 0 ? `; restarts ${restarts.join(', ')}` : '');
  };
  const restarted = [...new Set(reruns.flatMap(({ restarts }) => restarts))];
  return [
    'What runs again when one dimension changes:',
    ...reruns.map((rerun) => `  ${rerun.dimension.padEnd(width)}  ${describe(rerun)}`),
    ...restarted.map((name) => `  A restart of ${name} loses what kept steps left only in its memory.`),
  ];
}

/** About scripts that name a dimension which their `uses` hides. With a default, as in `${n:-1}`, they would not even fail. */
export function usesWarnings(study: Study): Warning[] {
  return [...stepGraphOf(study.components).values()].flatMap(({ name, step }) => {
    const script = textIn([step.command, step.ready, step.teardown]);
    const isRead = (variable: string): boolean =>
      new RegExp(String.raw`(\$\{?|\benv\.|(environ|getenv)\S*['"])${variable}\b`).test(script) &&
      !new RegExp(String.raw`(^|[\s;(])${variable}=|\b(for|read) ${variable}\b`).test(script);
    return hiddenFrom(step, study)
      .filter(isRead)
      .map((variable) => ({
        kind: 'hidden-dimension',
        message: `${name} seems to read "${variable}", which is not set for it, since it is not in its "uses". Add it there if the step depends on it.`,
      }));
  });
}

/** Suggests `uses` to a study that has none, and spent most of its time outside the measured step. */
export function setUpWarnings(study: Study, samples: readonly StoredSample[]): Warning[] {
  const graph = stepGraphOf(study.components);
  const measured = [...graph.values()].find(({ step }) => step.measure);
  const finished = samples.filter(({ status, timeline }) => status === 'ok' && timeline.length > 0);
  const canRollBack = study.components.every(({ snapshot }) => snapshot !== false);
  if (hasUses(study) || !canRollBack || !measured || finished.length < 2) return [];
  const timed = stepSeconds(finished);
  const secondsOf = ({ name }: StepNode): number => timed.get(name) ?? 0;
  const [dearest] = [...ancestorsOf(graph, measured)]
    .filter(({ step }) => !step.isService)
    .sort((one, other) => secondsOf(other) - secondsOf(one));
  const wholeSeconds = mean(finished.map(({ deployedSeconds = 0 }) => deployedSeconds));
  const measuring = finished.flatMap(({ timeline }) => timeline.filter(({ step }) => step === measured.name));
  const setUpSeconds =
    wholeSeconds - sum(measuring.map((run) => run.endedAtMs - run.startedAtMs)) / 1000 / finished.length;
  if (!dearest || setUpSeconds <= wholeSeconds / 2) return [];
  if (secondsOf(dearest) < DEAR_SECONDS.step && setUpSeconds < DEAR_SECONDS.setUp) return [];
  const message = `Set-up and teardown took ${formatPercent(setUpSeconds / wholeSeconds)} of a deployment's time, or ${formatSeconds(setUpSeconds)}, of which ${dearest.name} took ${formatSeconds(secondsOf(dearest))}. Give it and the steps before it "uses", a list of the dimensions that each depends on. Sonde then keeps the hosts, and runs those steps again only when one of these changes.`;
  return [{ kind: 'slow-set-up', message }];
}

function hasUses({ components }: Study): boolean {
  return components.some(({ steps }) => steps.some(({ uses }) => uses));
}

function whyNeverKept({ components }: Study): string | undefined {
  if (keepsHosts(components)) return undefined;
  const bare = components.find(({ snapshot }) => snapshot === false);
  return bare
    ? `"${bare.name}" has "snapshot: false" and cannot be rolled back.`
    : 'no first step can be kept. A step runs again when one that it waits for does, so give "uses" to those too.';
}

function dimensionsOfHosts({ components, hosts }: Study): string[] {
  return components.flatMap(({ replicas, host }) => [
    ...parseExpression(replicas).names,
    ...fieldsOf(hosts[host]).flatMap(({ field }) => {
      if ('from' in field) return field.from;
      return 'expression' in field ? parseExpression(field.expression).names : [];
    }),
  ]);
}
