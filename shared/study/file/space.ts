import { z } from 'zod';
import { LIMITS } from '../../limits';
import type { Dimension, Range, Value } from '../../space/dimension';
import { expression, value } from './scalars';

type Levels = Dimension extends infer Each ? (Each extends Dimension ? Omit<Each, 'name'> : never) : never;

const MAX_DECIMALS = 15;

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

const longForm = z.strictObject({
  values: values.optional(),
  min: z.number().optional(),
  max: z.number().optional(),
  step: z.number().positive().optional().describe('Added from one value to the next; 1 by default'),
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
function levelsOf({ values, min, max, step, factor }: z.output<typeof longForm>): Levels | string {
  if (values) {
    const hasRange = [min, max, step, factor].some((field) => field !== undefined);
    return hasRange ? 'has both values and a range. Keep one' : listed(values);
  }
  if (min === undefined || max === undefined) return 'needs values, or both min and max';
  if (min > max) return `has min ${min} above max ${max}. Swap them`;
  if (factor !== undefined)
    return step === undefined ? geometric(min, max, factor) : 'has both step and factor. Keep one';
  if (step === undefined && !(Number.isInteger(min) && Number.isInteger(max)))
    return 'needs a step, since its ends are not whole numbers';
  const range = evenlySpaced(min, max, step ?? 1);
  return range
    ? { kind: 'range', range }
    : `needs more than ${MAX_DECIMALS} digits. Use a coarser step, or another unit`;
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
