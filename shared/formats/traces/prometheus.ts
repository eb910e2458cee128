import { z } from 'zod';
import { InputError } from '../../errors';
import { looksLikeJson, parseJsonAs } from '../../text/json';
import { positionsByKey } from '../cells/grouping';
import { parsePlainNumber } from '../cells/numbers';
import type { TraceFile, TraceFormat } from './format';
import { SeriesSet } from './series';

export type Labels = Readonly<Record<string, string>>;

/** One series of a range query. Values are text, since JSON has no NaN. */
export interface RangeSeries {
  readonly metric: Labels;
  readonly values: readonly (readonly [seconds: number, value: string])[];
}

const series = z.object({
  metric: z.record(z.string(), z.string()),
  // Checked in place: a schema for each pair would copy millions of them.
  values: z.custom<RangeSeries['values']>(arePairs, 'expected pairs of a time and a value').default([]),
});
const range = z.object({ resultType: z.literal('matrix'), result: z.array(series) });
const instant = z.object({ resultType: z.enum(['vector', 'scalar', 'string']) });
const schema = z.object({
  error: z.string().optional(),
  data: z.discriminatedUnion('resultType', [range, instant]).optional(),
});

/** A saved answer of `/api/v1/query_range`. */
export const prometheus: TraceFormat = {
  name: 'Prometheus JSON',
  recognises: (head) => looksLikeJson(head) && /"(resultType|errorType|status)"\s*:/.test(head),
  read,
};

export function parseRangeAnswer(text: string, source: string): RangeSeries[] {
  const { error, data } = parseJsonAs(text, schema, source, 'an answer of Prometheus');
  if (!data) throw new InputError(`${source} holds no data${error ? `, but an error: ${error}` : ''}.`);
  if (data.resultType === 'matrix') return data.result;
  throw new InputError(`${source} holds a single instant (a ${data.resultType}). Ask /api/v1/query_range for a range.`);
}

/** Each series' base name, followed by just the labels that tell it from the others of that name. */
export function seriesNames(all: readonly Labels[], baseOf: (labels: Labels) => string): string[] {
  const names: string[] = [];
  for (const [base, members] of positionsByKey(all.map(baseOf))) {
    const keys = [...new Set(members.flatMap((at) => Object.keys(all[at])))].sort();
    const telling = keys.filter((key) => members.some((at) => all[at][key] !== all[members[0]][key]));
    for (const at of members) {
      const pairs = telling.filter((key) => key in all[at]).map((key) => `${key}=${JSON.stringify(all[at][key])}`);
      names[at] = pairs.length > 0 ? `${base}{${pairs.join(',')}}` : base;
    }
  }
  return names;
}

export function addSeries(set: SeriesSet, name: string, { values }: RangeSeries): void {
  for (const [seconds, value] of values) set.add('', name, seconds, parsePlainNumber(value) ?? Number.NaN);
}

function read(text: string, fileName: string): TraceFile {
  const result = parseRangeAnswer(text, fileName);
  const labels = result.map(({ metric }) => metric);
  const names = seriesNames(labels, ({ __name__ = 'value' }) => __name__);
  const set = new SeriesSet(fileName);
  for (const [at, each] of result.entries()) addSeries(set, names[at], each);
  return set.toFile();
}

function arePairs(values: unknown): boolean {
  return Array.isArray(values) && values.every((pair) => Number.isFinite(pair?.[0]) && typeof pair[1] === 'string');
}
