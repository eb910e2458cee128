// scripts/build.js bundles this file with the parts of zod that it uses, so that `sonde predict` starts quickly.
import * as z from 'zod/mini';
import { SAMPLE_STATUSES } from '../study/sample';
import { MODEL_VERSION } from './model';
import type { RegressorName } from './regressors/kinds';

const number = z.number();
const numbers = z.array(number);
const text = z.string();
const value = z.union([number, text, z.boolean()]);
const configuration = z.record(text, value);
const scale = z.enum(['linear', 'log']);

function nonEmpty(item: z.ZodMiniType): z.ZodMiniType {
  return z.array(item).check(z.minLength(1));
}

/** Chooses the schema by whether the object has a key. Unlike a union, it reports where inside the object the damage is. */
function byKey(key: string, withKey: z.ZodMiniType, withoutKey: z.ZodMiniType): z.ZodMiniType {
  return z.unknown().check(({ value, issues }) => {
    const schema = key in Object(value) ? withKey : withoutKey;
    const issue = schema.safeParse(value).error?.issues[0];
    if (issue) issues.push({ code: 'custom', path: issue.path, input: value });
  });
}

const split = byKey(
  'atMost',
  z.object({ column: number, atMost: number }),
  z.object({ column: number, equals: number }),
);

function treeOf(leaf: z.ZodMiniType): z.ZodMiniType {
  const child = z.lazy(() => tree);
  const tree = byKey('split', z.object({ split, yes: child, no: child }), z.object({ leaf }));
  return tree;
}

const line = z.object({ intercept: number, slopes: numbers });

const gaussianProcess = z
  .object({
    hyperparameters: numbers,
    rows: z.array(numbers).check(z.minLength(1)),
    noises: numbers,
    weights: numbers,
    priorCells: z.optional(z.array(z.object({ cell: number, centre: number }))),
  })
  .check(
    z.refine(({ rows, noises }) => noises.length >= rows.length, { path: ['noises'] }),
    z.refine(({ rows, weights }) => weights.length >= rows.length, { path: ['weights'] }),
  );

/** What each regressor learns. */
export const LEARNED: Readonly<Record<RegressorName, z.ZodMiniType>> = {
  'gaussian-process': gaussianProcess,
  linear: line,
  'model-tree': treeOf(z.object({ line, low: number, high: number })),
  'random-forest': nonEmpty(treeOf(number)),
  'mlp-committee': nonEmpty(nonEmpty(number)),
};

const target = z.object({ scale, centre: number, spread: number, floor: number, ceiling: number });
const heldOut = z.optional(
  z.object({ typicalError: number, nmse: number, points: z.array(z.object({ measured: number, predicted: number })) }),
);
const [firstFit, ...otherFits] = Object.entries(LEARNED).map(([name, learned]) =>
  z.object({ regressor: z.literal(name), learned, target, widening: number, heldOut }),
);

const levels = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('numbers'), values: nonEmpty(number) }),
  z.object({ kind: z.literal('categories'), values: nonEmpty(value) }),
  z.object({
    kind: z.literal('range'),
    range: z.intersection(
      z.object({ count: number, isLog: z.optional(z.boolean()) }),
      z.union([
        z.object({ first: number, step: number, scale: number }),
        z.object({ min: number, max: number, named: z.optional(numbers) }),
      ]),
    ),
  }),
]);
const dimension = z.intersection(z.object({ name: text, when: z.optional(text), unit: z.optional(text) }), levels);

const model = z.object({
  version: z.literal([1, MODEL_VERSION]),
  name: text,
  space: z.object({ dimensions: z.array(dimension), constraints: z.array(text), points: z.optional(z.array(numbers)) }),
  metrics: nonEmpty(
    z.object({
      name: text,
      better: z.enum(['lower', 'higher']),
      min: z.optional(number),
      max: z.optional(number),
      unit: z.optional(text),
    }),
  ),
  cost: z.optional(text),
  goal: z.optional(
    z.object({
      direction: z.enum(['minimize', 'maximize']),
      objective: text,
      require: z.array(text),
      given: configuration,
    }),
  ),
  baseline: z.optional(configuration),
  priors: z.optional(
    z.array(
      z.object({
        from: text,
        dimensions: z.array(dimension),
        configurations: nonEmpty(configuration),
        fits: z.record(text, z.object({ values: nonEmpty(number), learned: gaussianProcess })),
      }),
    ),
  ),
  inputScale: scale,
  samples: z.array(
    z.object({
      configuration,
      status: z.enum(SAMPLE_STATUSES),
      metrics: z.record(text, number),
      asMeasured: z.optional(z.record(text, number)),
      repeats: z.record(text, numbers),
    }),
  ),
  fits: z.record(text, z.discriminatedUnion('regressor', [firstFit, ...otherFits])),
  feasibility: z.optional(z.object({ centre: number, process: gaussianProcess })),
});

/** The place of the first damage in a model file, such as `fits.time.learned.weights[2]`. Undefined when there is none. */
export function findDamage(file: object): string | undefined {
  const path = model.safeParse(file, { jitless: true }).error?.issues[0].path;
  return path
    ?.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`))
    .join('')
    .slice(1);
}
