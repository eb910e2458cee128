import { mean, sum } from '../numerics/statistics';
import { groupBy } from '../numerics/vectors';
import { type Configuration, configurationKey } from '../space/dimension';
import { layOut, type StepNode, stepGraphOf } from '../study/layout';
import { type Choice, keepsItsPlace, type StoredSample, type TimelineEntry } from '../study/sample';
import type { Study } from '../study/study';
import { changedBetween, hostsKey, Layers } from './layers';

/** Until a step has been timed: one that can be kept is taken to be dear, since its author gave it `uses`. */
const UNTIMED_SECONDS = { lasting: 10, other: 1 };
/** No step is free, so that keeping one more always wins. */
const LEAST_SECONDS = 0.001;
/** The search for the shortest schedule ends within this fraction of it. */
const PRECISION = 0.01;

/** A choice, and the hosts to deploy it on. */
export interface Placement extends Choice {
  /** Which of the `parallel` sets of hosts. Without it the first that is free, once all earlier choices have started. */
  readonly lane?: number;
  /** It must not run on kept hosts. */
  readonly isFresh?: boolean;
}

type Arranged = Pick<Study, 'components' | 'hosts' | 'parallel'>;
/** The seconds that a deployment takes after another on the same hosts, or after none. */
type Duration = (before: Configuration | undefined, next: Configuration) => number;

interface Visit {
  readonly choice: Choice;
  readonly lane: number;
  readonly startSeconds: number;
}

/**
 * Orders a batch, and shares it among the sets of hosts, so that dear steps run seldom. `latest` is what each set last
 * ran. Only neighbours with the same purpose change places, and no control, half of a pair or verification does.
 */
export function arrangeBatch(
  study: Arranged,
  choices: readonly Choice[],
  samples: readonly StoredSample[],
  latest: readonly (Configuration | null)[],
): Placement[] {
  const duration = durationsIn(study, samples);
  const lanes = Array.from({ length: study.parallel }, (_, lane) => latest[lane] ?? undefined);
  const verified = samples.filter(({ purpose, status }) => purpose === 'verify' && status === 'ok');
  const isVerified = ({ configuration }: Choice): boolean =>
    verified.some((sample) => configurationKey(sample.configuration) === configurationKey(configuration));
  return runsOf(choices).flatMap((run): Placement[] => {
    if (keepsItsPlace(run[0])) {
      for (const [index, { configuration }] of run.entries()) lanes[index % lanes.length] = configuration;
      return run.map((choice) =>
        choice.purpose === 'verify' && !isVerified(choice) ? { ...choice, isFresh: true } : choice,
      );
    }
    const visits = shortestSchedule(run, lanes, duration).sort((one, other) => one.startSeconds - other.startSeconds);
    for (const { lane, choice } of visits) lanes[lane] = choice.configuration;
    return visits.map(({ choice, lane }) => ({ ...choice, lane }));
  });
}

function runsOf(choices: readonly Choice[]): Choice[][] {
  const runs: Choice[][] = [];
  for (const [index, choice] of choices.entries()) {
    if (choices[index - 1]?.purpose === choice.purpose) runs[runs.length - 1].push(choice);
    else runs.push([choice]);
  }
  return runs;
}

/** Searches by halving for the least time within which `fill` finds a place for every choice. */
function shortestSchedule(
  choices: readonly Choice[],
  lanes: readonly (Configuration | undefined)[],
  duration: Duration,
): Visit[] {
  const rowAfter = (before?: Configuration): number[] => choices.map((next) => duration(before, next.configuration));
  const rows = { lanes: lanes.map(rowAfter), choices: choices.map(({ configuration }) => rowAfter(configuration)) };
  let best = fill(choices, rows, Number.POSITIVE_INFINITY) as Visit[];
  for (let low = 0, high = sum(rowAfter()); lanes.length > 1 && high - low > PRECISION * high; ) {
    const limit = (low + high) / 2;
    const visits = fill(choices, rows, limit);
    if (visits) [best, high] = [visits, limit];
    else low = limit;
  }
  return best;
}

/**
 * Always takes the quickest next deployment that any lane has time for. A row holds the seconds of each choice, after
 * what a lane last ran or after another choice. Undefined when some choice does not fit.
 */
function fill(
  choices: readonly Choice[],
  rows: Readonly<Record<'lanes' | 'choices', readonly number[][]>>,
  limitSeconds: number,
): Visit[] | undefined {
  const lanes = rows.lanes.map((row) => ({ row, busySeconds: 0 }));
  const waiting = new Set(choices.keys());
  const visits: Visit[] = [];
  while (waiting.size > 0) {
    let next = { lane: -1, index: -1, seconds: Number.POSITIVE_INFINITY };
    for (const [lane, { row, busySeconds }] of lanes.entries()) {
      for (const index of waiting) {
        const seconds = row[index];
        if (seconds < next.seconds && busySeconds + seconds <= limitSeconds) next = { lane, index, seconds };
      }
    }
    const { lane, index, seconds } = next;
    if (!waiting.delete(index)) return undefined;
    visits.push({ choice: choices[index], lane, startSeconds: lanes[lane].busySeconds });
    lanes[lane] = { row: rows.choices[index], busySeconds: lanes[lane].busySeconds + seconds };
  }
  return visits;
}

function durationsIn(study: Arranged, samples: readonly StoredSample[]): Duration {
  const graph = stepGraphOf(study.components);
  const layers = new Layers(graph);
  const timed = stepSeconds(samples);
  const secondsOf = (node: StepNode): number =>
    Math.max(
      LEAST_SECONDS,
      timed.get(node.name) ?? UNTIMED_SECONDS[layers.lasting.includes(node) ? 'lasting' : 'other'],
    );
  const allSeconds = sum([...graph.values()].map(secondsOf));
  const freshSeconds = allSeconds + hostSeconds(samples);
  const hostsOf = remembering((configuration: Configuration) => {
    try {
      return hostsKey(study, layOut(study.components, configuration), configuration);
    } catch {
      // Its own deployment says what is wrong with it.
      return configurationKey(configuration);
    }
  });
  const secondsAfter = remembering((json: string) => {
    const changed: string[] = JSON.parse(json);
    const saved = layers.keptAfter(changed).filter(({ step }) => !step.isService);
    return layers.survive(changed) ? allSeconds - sum(saved.map(secondsOf)) : freshSeconds;
  });
  const used = new Set([...graph.values()].flatMap(({ step }) => step.uses ?? []));
  return (before, next) =>
    before && hostsOf(before) === hostsOf(next)
      ? secondsAfter(JSON.stringify(changedBetween(before, next).filter((name) => used.has(name))))
      : freshSeconds;
}

/** The mean length of each step's successful attempts, by a name such as `worker.install`. */
export function stepSeconds(samples: readonly StoredSample[]): Map<string, number> {
  const ended = samples.flatMap(({ timeline }) => timeline).filter(({ outcome }) => outcome === 'ok');
  const secondsOf = ({ startedAtMs, endedAtMs }: TimelineEntry): number => (endedAtMs - startedAtMs) / 1000;
  const byStep = groupBy(ended, ({ step }) => step.replace(/\[\d+\]/, ''));
  return new Map([...byStep].map(([name, entries]) => [name, mean(entries.map(secondsOf))]));
}

/** What creating hosts takes. The first deployment had fresh ones, and spent its time outside its steps on that. */
function hostSeconds([first]: readonly StoredSample[]): number {
  const spanOf = (timeline: readonly TimelineEntry[]): number =>
    (Math.max(...timeline.map(({ endedAtMs }) => endedAtMs)) - timeline[0].startedAtMs) / 1000;
  const seconds = first?.timeline.length ? (first.deployedSeconds ?? 0) - spanOf(first.timeline) : 0;
  return Math.max(LEAST_SECONDS, seconds);
}

function remembering<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key) as Value;
  };
}
