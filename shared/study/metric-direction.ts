import type { Metric } from './study';

const MORE_IS_BETTER =
  /(^|_)(throughput|goodput|bandwidth|[tqr]ps|i?ops|fps|[kmg]bps|[kmg]?b_s|per_s(ec(ond)?)?|speed(up)?|score|accuracy|hits?|efficiency)(_|$)/;
const LESS_IS_BETTER = /(^|_)(time|latency|duration|errors?|failed|loss|cost|ms|us|ns)(_|$)/;

/** A guess from the name, for a metric that does not say `better`. Output always states the direction that it used. */
export function defaultDirection(name: string): Metric['better'] {
  const words = name
    .replace(/([a-z]{2})([A-Z])/g, '$1_$2')
    .toLowerCase()
    .replace(/\/s(ec)?\b/, '_per_s')
    .replace(/[^a-z0-9]+/g, '_');
  return MORE_IS_BETTER.test(words) && !LESS_IS_BETTER.test(words) ? 'higher' : 'lower';
}
