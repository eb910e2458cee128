import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readTable } from '../../activities/files/read';
import { conclude } from '../../shared/loop/conclude';
import { measureFrom, simulate } from '../../shared/loop/simulate';
import { Random } from '../../shared/numerics/random';
import { indexesBelow } from '../../shared/numerics/vectors';
import type { Configuration, Dimension } from '../../shared/space/dimension';
import { Space, type SpaceDefinition } from '../../shared/space/space';
import type { Findings } from '../../shared/study/findings';
import type { Sample } from '../../shared/study/sample';
import { DEFAULT_SAMPLER, type Metric, type Problem } from '../../shared/study/study';

const TABLES = ['storm-wc', 'hsmgp', 'tf-cnn', 'c3o-kmeans', 'mariadb'];
const INERT = 'inert';
const INERT_BESIDE_A_TABLE = 6;
const FLAGS = 24;
/** What each flag that matters multiplies the time by, when it is on. */
const FLAG_FACTORS = [0.5, 0.7, 0.85];

/** A space whose true values are known. */
export interface Subject {
  readonly space: SpaceDefinition;
  readonly metric: Metric;
  /** Those that a baseline is drawn from. */
  readonly configurations: readonly Configuration[];
  readonly best: Configuration;
  truthOf(configuration: Configuration): number;
}

export interface Outcome {
  readonly problem: Problem;
  readonly samples: readonly Sample[];
  readonly findings: Findings;
  /** Whether the challenger's interval holds its true change. Absent when there is none. */
  readonly holdsTruth?: boolean;
  /** The true gain of the answer over the baseline, and that of the best configuration, as logarithms. */
  readonly gain: number;
  readonly possibleGain: number;
  readonly inertChanges: number;
}

export async function readSubjects(folder: string): Promise<Subject[]> {
  const paths = TABLES.map((name) => join(folder, 'tables', `${name}.csv`)).filter((path) => existsSync(path));
  if (paths.length === 0) throw new Error(`${join(folder, 'tables')} holds none of ${TABLES.join(', ')}.`);
  const tables = await Promise.all(paths.map((path) => readTable(path)));
  return tables.map(({ space, metrics: [metric], samples }) => {
    const measure = measureFrom(samples);
    const truthOf = (configuration: Configuration): number => measure(configuration).metrics[metric.name];
    const configurations = samples.map(({ configuration }) => configuration);
    const sign = metric.better === 'lower' ? 1 : -1;
    const best = configurations.reduce((left, right) => (sign * truthOf(right) < sign * truthOf(left) ? right : left));
    return { space, metric, configurations, best, truthOf };
  });
}

function switches(names: readonly string[]): Dimension[] {
  return names.map((name) => ({ name, kind: 'categories', values: [false, true] }));
}

/** A compiler's flags, of which three matter and are off today. */
export function flags(seed: number): Subject {
  const random = new Random(seed, 'flags');
  const active = FLAG_FACTORS.map((_, index) => `flag${index}`);
  const inert = indexesBelow(FLAGS - active.length).map((index) => `${INERT}${index}`);
  const today = Object.fromEntries(
    [...active, ...inert].map((name) => [name, inert.includes(name) && random.below(2) === 1]),
  );
  return {
    space: { dimensions: switches(random.shuffle([...active, ...inert])), constraints: [] },
    metric: { name: 'time', better: 'lower' },
    configurations: [today],
    best: { ...today, ...Object.fromEntries(active.map((name) => [name, true])) },
    truthOf: (configuration) =>
      active.reduce((time, name, index) => time * (configuration[name] ? FLAG_FACTORS[index] : 1), 100),
  };
}

/** Each row of the table, with every combination of some switches that do nothing. */
export function withInertSettings({ space, metric, configurations, best, truthOf }: Subject): Subject {
  const names = indexesBelow(INERT_BESIDE_A_TABLE).map((index) => `${INERT}${index}`);
  const off = Object.fromEntries(names.map((name) => [name, false]));
  const combinations = new Space({ dimensions: switches(names), constraints: [] }).list() ?? [];
  const points = space.points?.flatMap((point) => combinations.map((levels) => [...point, ...levels]));
  return {
    space: { ...space, dimensions: [...space.dimensions, ...switches(names)], points },
    metric,
    configurations: configurations.map((configuration) => ({ ...configuration, ...off })),
    best,
    truthOf: (configuration) =>
      truthOf(Object.fromEntries(Object.entries(configuration).filter(([name]) => !names.includes(name)))),
  };
}

/** `slowness` gives the factor by which the machine slows each deployment in turn. */
export function runStudy(
  subject: Subject,
  baseline: Configuration,
  deployments: number,
  seed: number,
  slowness: () => number,
): Outcome {
  const { space, metric, truthOf } = subject;
  const budget = { deployments };
  const problem: Problem = {
    name: 'bench',
    space,
    metrics: [metric],
    budget,
    seed,
    sampler: DEFAULT_SAMPLER,
    include: [],
    parallel: 1,
    baseline,
  };
  const sign = metric.better === 'lower' ? -1 : 1;
  const { samples } = simulate(problem, (configuration) => ({
    status: 'ok',
    metrics: { [metric.name]: truthOf(configuration) * slowness() ** -sign },
    repeats: {},
  }));
  const { findings } = conclude(problem, samples);
  const ratioOf = (changes: Configuration = {}): number => truthOf({ ...baseline, ...changes }) / truthOf(baseline);
  const { changes = {}, challenger } = findings.baseline ?? {};
  const interval = challenger?.metrics[metric.name];
  const truth = ratioOf(challenger?.changes) - 1;
  return {
    problem,
    samples,
    findings,
    holdsTruth: interval && interval.low <= truth && truth <= interval.high,
    gain: sign * Math.log(ratioOf(changes)),
    possibleGain: sign * Math.log(ratioOf(subject.best)),
    inertChanges: Object.keys(changes).filter((name) => name.startsWith(INERT)).length,
  };
}
