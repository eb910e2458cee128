import { InputError } from '../../../shared/errors';
import { addSeries, parseRangeAnswer, type RangeSeries, seriesNames } from '../../../shared/formats/traces/prometheus';
import { resourceOf } from '../../../shared/formats/traces/readings';
import { checkReadings, SeriesSet } from '../../../shared/formats/traces/series';
import { LIMITS } from '../../../shared/limits';
import type { Column, Trace } from '../../../shared/study/trace';
import { formatNumber } from '../../../shared/text/quantities';
import { LOOKBACK_SECONDS, withRates } from './counters';
import { describeServer, type PrometheusServer, requestRange } from './request';

export interface RangeQuery extends PrometheusServer {
  /** PromQL, by the name of the column. A query with several series gives a column for each: `cpu{core="0"}`. */
  readonly queries: Readonly<Record<string, string>>;
  readonly startSeconds: number;
  readonly endSeconds: number;
  readonly stepSeconds: number;
}

/** In whole milliseconds, Prometheus's own resolution, so that the pieces of a range meet exactly. */
interface Steps {
  readonly startMs: number;
  readonly stepMs: number;
  readonly count: number;
}

/** Prometheus refuses more than this for one series in one request. */
const MAX_POINTS_PER_REQUEST = 11_000;
/** Enough readings from before a range to tell a counter from a gauge. */
const LOOKBACK_STEPS = 20;

/**
 * A trace in epoch seconds, however long the range. A bare counter becomes its rate. A query that finds nothing gives a
 * column with every reading missing; when all do, that is an InputError.
 */
export async function queryRange(request: RangeQuery, signal?: AbortSignal): Promise<Trace> {
  const steps = stepsOf(request);
  const lookbackMs = 1000 * LOOKBACK_SECONDS;
  const earlier = { startMs: steps.startMs - lookbackMs, stepMs: lookbackMs / LOOKBACK_STEPS, count: LOOKBACK_STEPS };
  const source = describeServer(request);
  const set = new SeriesSet(source);
  const metricNames = new Map<string, string>();
  const empty: string[] = [];
  for (const [column, query] of Object.entries(request.queries)) {
    const fetch = (text: string, range = steps): Promise<RangeSeries[]> => fetchSteps(request, text, range, signal);
    const fetchEarlier = (text: string): Promise<RangeSeries[]> => fetch(text, earlier);
    const found = await withRates(await fetch(query), { query, stepMs: steps.stepMs, fetch, fetchEarlier });
    if (found.length === 0) empty.push(column);
    const names = seriesNames(
      found.map(({ metric }) => metric),
      () => column,
    );
    for (const [at, series] of found.entries()) {
      addSeries(set, names[at], series);
      metricNames.set(names[at], series.metric.__name__ ?? '');
    }
  }
  const [trace] = set.toFile().traces;
  if (!trace) throw new InputError(`${source} has no data for these queries at these times. Check both.`);
  const columns = trace.columns.map(({ name, values }): Column => {
    const metricName = metricNames.get(name) ?? '';
    const resource = resourceOf(name) ?? resourceOf(metricName);
    return { name, resource, values };
  });
  const missing = empty.map((name) => ({ name, values: new Float64Array(trace.t.length).fill(Number.NaN) }));
  return { name: 'prometheus', t: trace.t, columns: [...columns, ...missing] };
}

function stepsOf({ startSeconds, endSeconds, stepSeconds }: RangeQuery): Steps {
  const [startMs, endMs, stepMs] = [startSeconds, endSeconds, stepSeconds].map((seconds) => Math.round(1000 * seconds));
  if (!(stepMs > 0)) throw new InputError('The step of a Prometheus range must be at least 1ms.');
  if (!(endMs >= startMs)) throw new InputError('The end of a Prometheus range must not be before its start.');
  const count = Math.floor((endMs - startMs) / stepMs) + 1;
  if (count <= LIMITS.prometheusSteps) return { startMs, stepMs, count };
  const limit = formatNumber(LIMITS.prometheusSteps);
  throw new InputError(`The range has ${formatNumber(count)} steps, and the limit is ${limit}. Use a longer step.`);
}

/** Halves the range until the server takes it. A series that spans several pieces is listed once for each. */
async function fetchSteps(
  server: PrometheusServer,
  query: string,
  steps: Steps,
  signal?: AbortSignal,
): Promise<RangeSeries[]> {
  const { startMs, stepMs, count } = steps;
  const source = describeServer(server);
  if (count <= MAX_POINTS_PER_REQUEST) {
    const [start, end, step] = [startMs, startMs + (count - 1) * stepMs, stepMs].map((ms) => String(ms / 1000));
    const answer = await requestRange(server, new URLSearchParams({ query, start, end, step }), signal);
    if (answer.kind === 'text') return parseRangeAnswer(answer.text, `The answer of ${source}`);
    if (count === 1) throw new InputError(`${source} cannot load so many samples even for one step of: ${query}`);
  }
  const half = Math.ceil(count / 2);
  const found = [
    ...(await fetchSteps(server, query, { startMs, stepMs, count: half }, signal)),
    ...(await fetchSteps(server, query, { startMs: startMs + half * stepMs, stepMs, count: count - half }, signal)),
  ];
  checkReadings(
    found.reduce((sum, { values }) => sum + values.length, 0),
    source,
  );
  return found;
}
