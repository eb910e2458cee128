import { defaultDirection } from '../metric-direction';
import type { StudyFile } from '../schema';
import { type Budget, DEFAULT_SAMPLER, DEFAULT_SEED, type Goal, type Metric, type Study } from '../study';
import { expandComponents } from './expand-components';

const MOST_VERIFIED_BY_DEFAULT = 6;
/** One deployment in this many is kept to verify a goal that does not say. */
const BUDGET_PER_VERIFICATION = 6;

/** Shorthands written out and defaults filled in. */
export function expand(file: StudyFile, defaultName: string): Study {
  const budget = expandBudget(file.budget);
  const goal = file.goal && expandGoal(file.goal, budget);
  const sampler = typeof file.sampler === 'string' ? { name: file.sampler } : file.sampler;
  return {
    name: file.name ?? defaultName,
    space: {
      dimensions: Object.entries(file.space).map(([name, levels]) => ({ name, ...levels })),
      constraints: file.constraints ?? [],
    },
    metrics: expandMetrics(file.metrics, goal),
    budget,
    seed: file.seed ?? DEFAULT_SEED,
    sampler: { ...DEFAULT_SAMPLER, ...sampler, weights: { ...DEFAULT_SAMPLER.weights, ...sampler?.weights } },
    include: file.include ?? [],
    parallel: file.parallel ?? 1,
    cost: file.cost,
    goal,
    repeats: file.repeats ?? 1,
    warmup: file.warmup ?? 0,
    env: file.env ?? {},
    secrets: file.secrets ?? [],
    files: file.files,
    reuse: [...new Set(file.reuse)],
    hosts: { default: { kind: 'local' }, ...file.hosts },
    components: expandComponents(file),
    telemetry: expandTelemetry(file.telemetry),
    phases: file.phases === false ? false : typeof file.phases === 'object' ? file.phases : {},
    notify: typeof file.notify === 'string' ? { url: file.notify } : file.notify,
  };
}

function expandBudget(budget: StudyFile['budget']): Budget {
  if (typeof budget === 'number') return { deployments: budget };
  return { deployments: budget.deployments, timeMs: budget.time, cost: budget.cost, targetError: budget.target_error };
}

function expandGoal(goal: NonNullable<StudyFile['goal']>, budget: Budget): Goal {
  return {
    direction: goal.minimize === undefined ? 'maximize' : 'minimize',
    objective: (goal.minimize ?? goal.maximize) as string,
    require: goal.require ?? [],
    given: goal.given ?? {},
    verify: goal.verify ?? Math.min(MOST_VERIFIED_BY_DEFAULT, Math.floor(budget.deployments / BUDGET_PER_VERIFICATION)),
  };
}

function expandMetrics(written: StudyFile['metrics'], goal: Goal | undefined): Metric[] {
  const declared = Array.isArray(written)
    ? [...new Set(written)].map((name) => ({ name }))
    : Object.entries(written ?? {}).map(([name, settings]) => ({ name, ...settings }));
  const goalText = goal ? [goal.objective, ...goal.require].join(' ') : '';
  const needsWallTime =
    declared.length === 0 || (/\bwall_s\b/.test(goalText) && !declared.some(({ name }) => name === 'wall_s'));
  return [...declared, ...(needsWallTime ? [{ name: 'wall_s' }] : [])].map((metric) => ({
    better: impliedDirection(metric.name, goal),
    ...metric,
  }));
}

function impliedDirection(name: string, goal: Goal | undefined): Metric['better'] {
  if (goal?.objective.trim() === name) return goal.direction === 'minimize' ? 'lower' : 'higher';
  const bound = goal?.require
    .map((condition) => condition.match(/^\s*(\w+)\s*([<>])/))
    .find((match) => match?.[1] === name);
  if (bound) return bound[2] === '<' ? 'lower' : 'higher';
  return defaultDirection(name);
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
