import { clamp } from '../../numerics/statistics';
import type { Usage } from '../../study/phases';
import { type Column, isLimitColumn, RESOURCES, type Resource } from '../../study/trace';
import { visitsOf } from '../base/series';
import { type Readings, thresholdsOf } from '../readings/readings';

/** A resource, or a column that is not known to measure one, and how each phase uses it. */
export interface Subject {
  readonly name: string;
  readonly resource?: Resource;
  /** Each profile's use, where 1 is the most that any phase uses. All are 0 if the subject tells no phases apart. */
  readonly levels: readonly number[];
  /** Each profile's deviation, on the same scale. */
  readonly swings: readonly number[];
}

type Use = Readonly<Record<'level' | 'swing', number>>;

export const HEAVY_LEVEL = 0.5;
/** A resource's use must differ between phases by this part of the most. */
const LEAST_CONTRAST = 0.25;
const LONGEST_NAME = 24;
const UNUSED: Use = { level: 0, swing: 0 };

/** The resources, in their usual order, and then the other columns. */
export function subjectsOf(columns: readonly Column[], profiles: readonly StateProfile[]): Subject[] {
  const slight = slightShares(columns, profiles);
  const subjectOf = (name: string, own: readonly Column[]): Subject => {
    // Where waiting for a resource is recorded, a trickle is not heavy just because no phase has more.
    const hasWaiting = own.some(isLimitColumn);
    const byColumn = own.map((column) =>
      slight.includes(column)
        ? profiles.map(() => UNUSED)
        : usesOf(column, profiles, hasWaiting && !isLimitColumn(column)),
    );
    const largest = (key: keyof Use): number[] =>
      profiles.map((_, at) => Math.max(...byColumn.map((uses) => uses[at][key])));
    return { name, resource: own[0].resource, levels: largest('level'), swings: largest('swing') };
  };
  const resources = RESOURCES.flatMap((resource) => {
    const own = columns.filter((column) => column.resource === resource);
    return own.length > 0 ? [subjectOf(resource, own)] : [];
  });
  return [
    ...resources,
    ...columns.filter(({ resource }) => !resource).map((column) => subjectOf(slugOf(column.name), [column])),
  ];
}

const SHARE_OF_CPU_TIME = /^(%|pct_?|busy )?(user|usr|nice|system|sys|iowait)( ?%|_pct)?$/i;

/** The states of a CPU are on one scale, so 0.1% of I/O wait is nothing beside 90% of user time, however it varies. */
function slightShares(columns: readonly Column[], profiles: readonly StateProfile[]): Column[] {
  const usages = profiles.flatMap(({ usage }) => usage).filter(({ column }) => SHARE_OF_CPU_TIME.test(column));
  const most = Math.max(...usages.map(({ mean }) => mean));
  const telling = usages.filter(({ mean }) => mean >= most / 10).map(({ column }) => column);
  return columns.filter(({ name }) => SHARE_OF_CPU_TIME.test(name) && !telling.includes(name));
}

function usesOf(column: Column, profiles: readonly StateProfile[], isHeavyOnlyIfBusy: boolean): Use[] {
  const usages = profiles.map(({ usage }) => usage.find((entry) => entry.column === column.name));
  const known = usages.flatMap((usage) => usage ?? []).sort((left, right) => left.mean - right.mean);
  if (known.length === 0 || !isTelling(column, known[0], known[known.length - 1])) return profiles.map(() => UNUSED);
  const most = known[known.length - 1].mean;
  // Rates count from nothing. Memory and unknown columns have a baseline that is not use.
  const base = column.resource && column.resource !== 'memory' && most > 0 ? 0 : known[0].mean;
  const { busy } = thresholdsOf(column);
  return usages.map((usage) => {
    if (!usage) return UNUSED;
    const [lowest, highest] = usage.mean >= busy ? [HEAVY_LEVEL, 1] : [0, isHeavyOnlyIfBusy ? HEAVY_LEVEL / 2 : 1];
    const level = clamp((usage.mean - base) / (most - base), lowest, highest);
    return { level, swing: Math.min(1, usage.deviation / (most - base)) };
  });
}

/** Whether a column is in real use, or differs between the quietest phase and the busiest by more than its noise. */
function isTelling(column: Column, quietest: Usage, busiest: Usage): boolean {
  const { noticeable, busy } = thresholdsOf(column);
  const contrast = column.resource ? LEAST_CONTRAST * busiest.mean : 0;
  return busiest.mean >= busy || busiest.mean - quietest.mean > Math.max(noticeable, contrast, quietest.deviation);
}

function slugOf(name: string): string {
  const words = name.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ['reading'];
  return [...words.join('_')].slice(0, LONGEST_NAME).join('');
}

/** What the readings show of one state, before it has a name. */
export interface StateProfile {
  readonly state: number;
  readonly usage: readonly Usage[];
  readonly visitSeconds: readonly number[];
  /** By state: how often that one came next. */
  readonly successors: readonly number[];
}

/** One for each state that has rows. */
export function profilesOf(readings: Readings, labels: Int32Array, states: number): StateProfile[] {
  const usages = readings.columns.map((column) => usageByState(column, labels, states));
  const profiles = Array.from({ length: states }, (_, state) => ({
    state,
    usage: usages.flatMap((byState) => byState[state] ?? []),
    visitSeconds: [] as number[],
    successors: new Array<number>(states).fill(0),
  }));
  for (const trace of readings.traces) {
    for (const { from, to } of visitsOf(labels, [trace])) {
      const profile = profiles[labels[from]];
      profile.visitSeconds.push(readings.rowSeconds.subarray(from, to).reduce((total, seconds) => total + seconds));
      if (to < trace.to) profile.successors[labels[to]]++;
    }
  }
  return profiles.filter(({ visitSeconds }) => visitSeconds.length > 0);
}

/** This uses Welford's method, which stays precise when the mean is large. */
function usageByState({ name, values }: Column, labels: Int32Array, states: number): (Usage | undefined)[] {
  const moments = Array.from({ length: states }, () => ({
    count: 0,
    mean: 0,
    squares: 0,
    peak: Number.NEGATIVE_INFINITY,
  }));
  for (let row = 0; row < labels.length; row++) {
    const value = values[row];
    if (Number.isNaN(value)) continue;
    const own = moments[labels[row]];
    const departure = value - own.mean;
    own.mean += departure / ++own.count;
    own.squares += departure * (value - own.mean);
    own.peak = Math.max(own.peak, value);
  }
  return moments.map(({ count, mean, squares, peak }) =>
    count > 0 ? { column: name, mean, deviation: Math.sqrt(squares / count), peak } : undefined,
  );
}
