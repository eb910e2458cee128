import { z } from 'zod';
import { InputError } from '../../shared/errors';
import { parseDuration } from '../../shared/study/duration';
import { duration } from '../../shared/study/file/scalars';
import { httpUrl, phaseOptionsSchema } from '../../shared/study/file/schema';
import { checkWith } from '../../shared/study/file/schema-mistakes';
import { variableName } from '../../shared/study/hosts/fields';
import { describeMistake } from '../../shared/study/mistake';

const DEFAULT_STEP_MS = 15_000;
const ISO_TIME = /^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d))?$/;

/** Epoch seconds, from a time with its zone or from how long ago it was. */
const moment = z.union([z.string(), z.number()]).transform((written, context): number => {
  const text = String(written);
  if (/^\d{9,10}(\.\d+)?$/.test(text)) return Number(text);
  const agoMs = /[a-z]$/.test(text) ? parseDuration(text) : undefined;
  const atMs = ISO_TIME.test(text) ? Date.parse(text) : Date.now() - (agoMs ?? Number.NaN);
  if (Number.isNaN(atMs))
    context.addIssue(`must be like 2026-03-01T14:00Z, epoch seconds, or how long ago such as 2h, not "${text}"`);
  return atMs / 1000;
});

const prometheus = z
  .strictObject({
    url: httpUrl,
    queries: z.record(z.string(), z.string().min(1)),
    from: moment,
    to: moment.default(() => Date.now() / 1000),
    step: duration.default(DEFAULT_STEP_MS),
    token: variableName.optional(),
  })
  .refine(({ from, to }) => from < to, '"from" must be before "to"');

const inputSchema = phaseOptionsSchema
  .extend({
    studyId: z.string().min(1).optional(),
    traces: z.array(z.string().min(1)).min(1).optional(),
    by: z.array(z.string()).optional(),
    interval: duration.optional(),
    prometheus: prometheus.optional(),
  })
  .refine(({ traces, by, interval }) => traces || !(by || interval), '"by" and "interval" go only with files of traces')
  .refine(
    ({ studyId, traces, prometheus }) => [studyId, traces, prometheus].filter(Boolean).length === 1,
    'The input needs one of "studyId", "traces" and "prometheus"',
  );

export type PrometheusRange = z.output<typeof prometheus>;

export function parsePhasesInput(input: unknown): z.output<typeof inputSchema> {
  const { value, mistakes } = checkWith(inputSchema, input ?? {});
  if (value) return value;
  throw new InputError(mistakes.map(describeMistake));
}
