import type { Labels, RangeSeries } from '../../../shared/formats/traces/prometheus';
import { isCounter } from '../../../shared/formats/traces/readings';
import { groupBy } from '../../../shared/numerics/vectors';

/** How far back Prometheus looks for a series' latest sample, by default. */
export const LOOKBACK_SECONDS = 300;

/** By Prometheus's conventions. Some gauges have such names too, such as `thread_count`. */
const COUNTER_NAME = /_(total|count|sum)$/;

/** A gauge such as a pool's size rises a few times as its program starts, and then stays. */
const MOST_LEVELS_OF_SETTLED_GAUGE = 3;

interface CounterQuery {
  readonly query: string;
  readonly stepMs: number;
  /** Asks over the same range. */
  readonly fetch: (query: string) => Promise<RangeSeries[]>;
  /** Asks over the lookback before the range. */
  readonly fetchEarlier: (query: string) => Promise<RangeSeries[]>;
}

/**
 * Replaces each counter among a query's series by its rate. The server must work that out: a range repeats a sample at
 * every step until the next scrape, so its differences are zeros and spikes, and a short range has none at all.
 */
export async function withRates(found: readonly RangeSeries[], source: CounterQuery): Promise<RangeSeries[]> {
  const named = found.filter(({ metric }) => COUNTER_NAME.test(metric.__name__ ?? ''));
  if (named.length === 0) return [...found];
  const earlier = groupBy(await source.fetchEarlier(source.query), ({ metric }) => keyOf(metric));
  const counters = new Map<string, Labels>();
  for (const [key, pieces] of groupBy(named, ({ metric }) => keyOf(metric))) {
    const [{ metric }] = pieces;
    if (behavesAsCounter(metric.__name__, valuesOf(earlier.get(key) ?? []), valuesOf(pieces)))
      counters.set(key, metric);
  }
  const rates = new Map([...counters.keys()].map((key) => [key, new Map<number, string>()]));
  for (const [name, members] of groupBy([...counters.values()], ({ __name__ }) => __name__)) {
    for (const { metric, values } of await source.fetch(rateQuery(members, source))) {
      const bySeconds = rates.get(keyOf({ ...metric, __name__: name }));
      for (const [seconds, rate] of values) bySeconds?.set(seconds, rate);
    }
  }
  return found.map(({ metric, values }) => {
    const bySeconds = rates.get(keyOf(metric));
    // A counter has no rate until its second scrape.
    return {
      metric,
      values: bySeconds ? values.map(([seconds]) => [seconds, bySeconds.get(seconds) ?? 'NaN']) : values,
    };
  });
}

/** Where a series stands still in the range, a `_total` is an idle counter, and another name needs a past of rises. */
function behavesAsCounter(name: string, before: readonly number[], within: readonly number[]): boolean {
  const all = Float64Array.from(before.concat(within));
  const levels = new Set(all).size;
  if (name.endsWith('_total')) return levels === 1 || isCounter(name, all);
  return isCounter(name, all) && (new Set(within).size > 1 || levels > MOST_LEVELS_OF_SETTLED_GAUGE);
}

function valuesOf(pieces: readonly RangeSeries[]): number[] {
  return pieces.flatMap(({ values }) => values.map(([, value]) => Number(value)));
}

/** The rate over each step if that holds two scrapes, and else between the latest two. */
function rateQuery(members: readonly Labels[], { query, stepMs }: CounterQuery): string {
  const shared = Object.entries(members[0]).filter(([key, value]) => members.every((labels) => labels[key] === value));
  const selector = `{${shared.map(([key, value]) => `${key}=${JSON.stringify(value)}`).join(',')}}`;
  const offset = /\soffset\s+-?\w+/.exec(query)?.[0] ?? '';
  return `rate(${selector}[${stepMs}ms]${offset}) or irate(${selector}[${LOOKBACK_SECONDS}s]${offset})`;
}

function keyOf(labels: Labels): string {
  return JSON.stringify(Object.entries(labels).sort());
}
