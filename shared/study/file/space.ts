import { z } from 'zod';
import { LIMITS } from '../../limits';
import { CONTINUOUS_LEVELS } from '../../space/continuous';
import type { Dimension, Range, Value } from '../../space/dimension';
import { expression, value } from './scalars';

type Levels = Dimension extends infer Each ? (Each extends Dimension ? Omit<Each, 'name'> : never) : never;

const MAX_DECIMALS = 15;
/** Within these, each of a continuous range's cells holds many floating-point numbers, and no sum overflows. */
const LEAST_RELATIVE_WIDTH = 1e-7;
const LARGEST_SIZE = 1e100;

export const dimensionName = z
  .string()
  .regex(
    /^[a-z]\w*$/,
    'must start with a lower-case letter and hold only letters, digits and _, since scripts see it as a variable',
  )
  .refine(
    (name) => !['status', 'wall_s', 'true', 'false', 'null', 'this'].includes(name),
    'is a name that Sonde uses. Choose another',
  );

const values = z.array(value).min(1).max(LIMITS.listedValues);

const STEP_RULE = 'must be a number, or "any" for a continuous range';

const longForm = z.strictObject({
  values: values.optional(),
  min: z.number().optional(),
  max: z.number().optional(),
  step: z
    .union([z.number().positive(), z.string().regex(/^any$/, STEP_RULE)], { error: STEP_RULE })
    .optional()
    .describe('Added from one value to the next; 1 by default, and "any" for a continuous range'),
  scale: z.enum(['linear', 'log']).optional().describe('"log" spreads the samples by ratio'),
  factor: z.number().gt(1).optional().describe('Multiplies from one value to the next'),
  when: expression.optional().describe('The dimension exists only where this is true'),
});

/** Listed numbers are still in the order in which they were written. */
export const dimension = z
  .union([values, longForm], {
    error: 'must be a list of values such as [1, 2, 4], or a range such as {min: 1, max: 9}',
  })
  .transform((written, context): Levels => {
    const form = Array.isArray(written) ? { values: written } : written;
    const levels = levelsOf(form);
    if (typeof levels !== 'string') return form.when === undefined ? levels : { ...levels, when: form.when };
    context.addIssue({ code: 'custom', message: levels });
    return z.NEVER;
  });

/** Text says what is wrong. */
function levelsOf({ values, min, max, step, factor, scale }: z.output<typeof longForm>): Levels | string {
  if (values) {
    const hasRange = [min, max, step, factor, scale].some((field) => field !== undefined);
    return hasRange ? 'has both values and a range. Keep one' : listed(values);
  }
  if (min === undefined || max === undefined) return 'needs values, or both min and max';
  if (min > max) return `has min ${min} above max ${max}. Swap them`;
  if (factor !== undefined && scale !== undefined) return 'has both scale and factor. Keep one';
  if (factor !== undefined)
    return step === undefined ? geometric(min, max, factor) : 'has both step and factor. Keep one';
  if (scale === 'log' && min <= 0) return 'needs min above zero to use "scale: log"';
  const spread = scale === 'log' ? { isLog: true } : {};
  if (typeof step === 'string') return min === max ? listed([min]) : continuous(min, max, spread);
  if (step === undefined && !(Number.isInteger(min) && Number.isInteger(max)))
    return 'needs a step, since its ends are not whole numbers. For a continuous range, add "step: any"';
  const range = evenlySpaced(min, max, step ?? 1);
  return range
    ? { kind: 'range', range: { ...range, ...spread } }
    : `needs more than ${MAX_DECIMALS} digits. Use a coarser step, or another unit`;
}

function continuous(min: number, max: number, spread: Pick<Range, 'isLog'>): Levels | string {
  const size = Math.max(Math.abs(min), Math.abs(max));
  if (max - min < LEAST_RELATIVE_WIDTH * size)
    return 'is too narrow for its size. Vary the difference from min instead';
  if (size > LARGEST_SIZE || (spread.isLog ? min : size) < 1 / LARGEST_SIZE)
    return 'has an end too far from 1. Use another unit';
  return { kind: 'range', range: { min, max, count: CONTINUOUS_LEVELS, ...spread } };
}

function listed(values: readonly Value[]): Levels | string {
  const seen = new Set<string>();
  for (const each of values.map(String)) {
    if (seen.has(each)) return `lists ${each} twice. Remove one, or put quotes around versions such as "1.10"`;
    seen.add(each);
  }
  const numbers = values.filter((each) => typeof each === 'number');
  if (numbers.length === values.length) return { kind: 'numbers', values: numbers };
  const looksNumeric = numbers.length > 0 ? /\d/ : values.length === 1 ? /^[\d.]+([\s;]+[\d.]+)+$/ : undefined;
  const mistyped = values.find((each) => typeof each === 'string' && looksNumeric?.test(each));
  if (mistyped === undefined) return { kind: 'categories', values };
  return `has the text "${mistyped}" where a number seems meant. Write plain numbers between commas, or put quotes around every value`;
}

function geometric(min: number, max: number, factor: number): Levels | string {
  if (min <= 0) return 'needs min above zero to use factor';
  const values: number[] = [];
  for (let power = 0; ; power++) {
    const exact = min * factor ** power;
    const next = Number.isInteger(exact) ? exact : Number(exact.toPrecision(12));
    if (next > max) return listed(values.length > 0 ? values : [min]);
    if (values.push(next) > LIMITS.listedValues) return `has over ${LIMITS.listedValues} values. Use a larger factor`;
  }
}

function evenlySpaced(min: number, max: number, step: number): Range | undefined {
  for (let decimals = 0; decimals <= MAX_DECIMALS; decimals++) {
    const scale = 10 ** decimals;
    const scaled = [min, max, step].map((each) => Math.round(each * scale));
    const [first, last, stride] = scaled;
    if (![...scaled, last - first].every(Number.isSafeInteger)) return undefined;
    if (first / scale === min && last / scale === max && stride / scale === step) {
      return { first, step: stride, scale, count: Math.floor((last - first) / stride) + 1 };
    }
  }
  return undefined;
}
