import { completeFrom } from '../../space/check-configuration';
import { type Configuration, type Dimension, hasLevelFor, levelOf, valueAt, valueIn } from '../../space/dimension';
import { directionOfUnit } from '../../text/units';
import { defaultPairedDeployments } from '../baseline';
import type {
  Budget,
  CompareSettings,
  Component,
  Goal,
  Metric,
  OutputReference,
  Readiness,
  Step,
  StepReference,
  Study,
} from '../study';
import { DEFAULT_SAMPLER, DEFAULT_SEED, DEFAULT_TOLERANCE, defaultDirection, defaultVerify } from '../study';
import type { StudyFile, WrittenComponent, WrittenStep } from './schema';

/** The name of the component that `run:` and `steps:` stand for. */
const ONLY_COMPONENT = 'main';
const DEFAULT_RETRY = { attempts: 3, transient_attempts: 10, backoff: 1000 };
const DEFAULT_READY_TIMEOUT_MS = 60_000;

/** Shorthands written out and defaults filled in. */
export function expand(file: StudyFile, defaultName: string): Study {
  const budget = expandBudget(file.budget);
  const goal = file.goal && expandGoal(file.goal, budget, file.baseline !== undefined);
  const sampler = typeof file.sampler === 'string' ? { name: file.sampler } : file.sampler;
  const compare = file.compare === undefined ? undefined : expandCompare(file.compare);
  const dimensions = Object.entries(file.space).map(([name, levels]) => inOrder({ name, ...levels }, compare));
  const baseline = file.baseline && completeFrom(goal?.given ?? {}, file.baseline, dimensions);
  // A comparison measures both of its values at each included place, so an entry need not name one.
  const compared = dimensions.find(({ name }) => name === compare?.dimension);
  const defaults = compared ? { [compared.name]: valueAt(compared, 0) } : baseline;
  const include = (file.include ?? []).map((each) => (defaults ? completeFrom(defaults, each, dimensions) : each));
  const named = [baseline ?? {}, goal?.given ?? {}, ...include];
  return {
    name: file.name ?? defaultName,
    space: {
      dimensions: dimensions.map((dimension) => withNamedValues(dimension, named)),
      constraints: file.constraints ?? [],
    },
    metrics: expandMetrics(file.metrics, goal),
    budget,
    seed: file.seed ?? DEFAULT_SEED,
    sampler: { ...DEFAULT_SAMPLER, ...sampler, weights: { ...DEFAULT_SAMPLER.weights, ...sampler?.weights } },
    include,
    parallel: file.parallel ?? 1,
    cost: file.cost,
    goal,
    baseline,
    compare,
    repeats: file.repeats ?? 1,
    warmup: file.warmup ?? 0,
    env: file.env ?? {},
    secrets: file.secrets ?? [],
    files: file.files,
    reuse: [...new Set(file.reuse)].map((entry) =>
      typeof entry === 'string' ? entry : { from: entry.from, assume: entry.assume, isChangeOk: entry.changed && true },
    ),
    ...(file.prior?.length && { prior: [...new Set(file.prior)] }),
    hosts: { default: { kind: 'local' }, ...file.hosts },
    components: expandComponents(file),
    telemetry: expandTelemetry(file.telemetry),
    phases: file.phases === false ? false : typeof file.phases === 'object' ? file.phases : {},
    notify: typeof file.notify === 'string' ? { url: file.notify } : file.notify,
  };
}

function expandCompare(compare: NonNullable<StudyFile['compare']>): CompareSettings {
  if (typeof compare === 'string') return { dimension: compare, tolerance: DEFAULT_TOLERANCE };
  return { dimension: compare.dimension, tolerance: compare.tolerance ?? DEFAULT_TOLERANCE };
}

/** Numbers ascend. Compared numbers that descend become categories, since the one written first is "before". */
function inOrder(dimension: Dimension, compare: CompareSettings | undefined): Dimension {
  if (dimension.kind !== 'numbers') return dimension;
  const { name, values } = dimension;
  if (name === compare?.dimension && values[0] > values[1]) return { ...dimension, kind: 'categories' };
  return { ...dimension, values: [...values].sort((left, right) => left - right) };
}

/** A continuous range, with the configurations' values among those that its levels stand for. */
function withNamedValues(dimension: Dimension, configurations: readonly Configuration[]): Dimension {
  if (dimension.kind !== 'range' || !('min' in dimension.range)) return dimension;
  const named = [...new Set(configurations.map((each) => valueIn(each, dimension.name)))]
    .filter((value) => typeof value === 'number')
    .filter((value) => levelOf(dimension, value) !== undefined && !hasLevelFor(dimension, value));
  return named.length > 0 ? { ...dimension, range: { ...dimension.range, named } } : dimension;
}

function expandBudget(budget: StudyFile['budget']): Budget {
  if (typeof budget === 'number') return { deployments: budget };
  return { deployments: budget.deployments, timeMs: budget.time, cost: budget.cost, targetError: budget.target_error };
}

function expandGoal(goal: NonNullable<StudyFile['goal']>, budget: Budget, hasBaseline: boolean): Goal {
  const usualVerify = hasBaseline ? defaultPairedDeployments(budget.deployments) : defaultVerify(budget.deployments);
  return {
    direction: goal.minimize === undefined ? 'maximize' : 'minimize',
    objective: (goal.minimize ?? goal.maximize) as string,
    require: goal.require ?? [],
    given: goal.given ?? {},
    ...(goal.cutoff !== undefined && { cutoff: goal.cutoff }),
    verify: goal.verify ?? usualVerify,
  };
}

function expandMetrics(written: StudyFile['metrics'], goal: Goal | undefined): Metric[] {
  const declared: Omit<Metric, 'better'>[] = Array.isArray(written)
    ? [...new Set(written)].map((name) => ({ name }))
    : Object.entries(written ?? {}).map(([name, settings]) => ({ name, ...settings }));
  const goalText = goal ? [goal.objective, ...goal.require].join(' ') : '';
  const needsWallTime =
    declared.length === 0 || (/\bwall_s\b/.test(goalText) && !declared.some(({ name }) => name === 'wall_s'));
  if (needsWallTime) declared.push({ name: 'wall_s' });
  return declared.map((metric) => ({
    better: impliedDirection(metric, goal),
    ...metric,
  }));
}

function impliedDirection({ name, unit }: Omit<Metric, 'better'>, goal: Goal | undefined): Metric['better'] {
  if (goal?.objective.trim() === name) return goal.direction === 'minimize' ? 'lower' : 'higher';
  const bound = goal?.require
    .map((condition) => condition.match(/^\s*(\w+)\s*([<>])/))
    .find((match) => match?.[1] === name);
  if (bound) return bound[2] === '<' ? 'lower' : 'higher';
  return directionOfUnit(unit ?? '') ?? defaultDirection(name);
}

function expandTelemetry(telemetry: StudyFile['telemetry']): Study['telemetry'] {
  if (typeof telemetry !== 'object') return telemetry === false ? false : {};
  const { interval, run, prometheus } = telemetry;
  return {
    intervalMs: interval,
    run,
    prometheus: prometheus && { url: prometheus.url, queries: prometheus.queries, tokenSecret: prometheus.token },
  };
}

function expandComponents(file: StudyFile): Component[] {
  const written = Object.entries(writtenComponents(file));
  const ending = written.flatMap(([, { steps }]) => steps).filter((step) => step.run !== undefined);
  // Where only one step ever ends, there is no doubt about which is measured.
  const isMeasured = (step: WrittenStep): boolean => step.measure ?? (ending.length === 1 && step === ending[0]);
  return written.map(([name, component]) => {
    const snapshot = component.snapshot ?? file.snapshot ?? true;
    return {
      name,
      host: component.host ?? 'default',
      replicas: component.replicas ?? '1',
      snapshot: snapshot === true ? [] : snapshot,
      steps: component.steps.map((step) => expandStep({ ...step, measure: isMeasured(step) }, name, file)),
    };
  });
}

function writtenComponents({ components, steps, run }: StudyFile): Record<string, WrittenComponent> {
  if (components) return components;
  if (steps) return { [ONLY_COMPONENT]: { steps } };
  return run === undefined ? {} : { [ONLY_COMPONENT]: { steps: [{ id: 'run', run }] } };
}

function expandStep(step: WrittenStep & { measure: boolean }, component: string, file: StudyFile): Step {
  const retry = { ...DEFAULT_RETRY, ...file.retry, ...step.retry };
  const stepAt = (parts: readonly string[]): StepReference => ({
    component: parts.at(-2) ?? component,
    step: parts[parts.length - 1],
  });
  const outputAt = (parts: readonly string[]): OutputReference => ({
    ...stepAt(parts.slice(0, -1)),
    output: parts[parts.length - 1],
  });
  return {
    id: step.id,
    command: (step.run ?? step.service) as Step['command'],
    isService: step.service !== undefined,
    ready: step.ready && expandReadiness(step.ready),
    measure: step.measure,
    timeoutMs: step.timeout ?? (step.measure ? file.timeout : undefined),
    needs: (step.needs ?? []).map((reference) => stepAt(reference.split('.'))),
    inputs: Object.fromEntries(
      Object.entries(step.inputs ?? {}).map(([name, reference]) => [name, outputAt(reference.split('.'))]),
    ),
    ports: step.ports ?? [],
    env: step.env ?? {},
    uses: step.uses && [...new Set(step.uses)],
    artifacts: step.artifacts,
    teardown: step.teardown,
    retry: { attempts: retry.attempts, transientAttempts: retry.transient_attempts, backoffMs: retry.backoff },
  };
}

function expandReadiness({ port, http, run, timeout }: NonNullable<WrittenStep['ready']>): Readiness {
  const timeoutMs = timeout ?? DEFAULT_READY_TIMEOUT_MS;
  if (run !== undefined) return { kind: 'run', command: run, timeoutMs };
  if (http !== undefined) return { kind: 'http', url: http, port, timeoutMs };
  return { kind: 'port', port: port as number | string, timeoutMs };
}
