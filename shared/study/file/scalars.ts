import { z } from 'zod';
import { parseDuration } from '../duration';
import { variableName } from '../hosts/fields';

/** Node's timers overflow a little after this. */
const MAX_DURATION_MS = 24 * 864e5;

export const text = z.string().refine((value) => !value.includes('\0'), 'must not hold a NUL character');

export const value = z.union([z.number(), text, z.boolean()], { error: 'must be a number, text, true or false' });

export const expression = z
  .union([z.string().min(1), z.number(), z.boolean()], {
    error: 'must be an expression, such as "nodes * cores <= 32"',
  })
  .transform(String);

export function wholeNumber(least: number, most: number): z.ZodInt {
  return z.int().min(least).max(most);
}

/** One item stands for a list of one. */
export function listOf<Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> {
  return z.union([z.array(item), item]).transform((items) => (Array.isArray(items) ? items : [items]));
}

export const duration = z
  .union([z.number(), z.string()], { error: 'must be a duration, such as 500ms, 90s, 3m or 8h' })
  .transform((written, context): number => {
    const ms = parseDuration(written);
    if (ms !== undefined && ms <= MAX_DURATION_MS) return ms;
    const message = `must be a duration between 1ms and 24d, such as 90s, 3m or 1h30m, not ${JSON.stringify(written)}`;
    context.addIssue({ code: 'custom', message });
    return z.NEVER;
  });

const script = z
  .union([text, z.boolean()])
  // A shell takes a carriage return for part of the last word on the line.
  .transform((written) => String(written).replaceAll('\r\n', '\n'))
  .refine((written) => written.trim() !== '', 'must not be empty');

export const command = z.union([script, z.array(value.transform(String)).min(1)], {
  error: 'must be a shell script, or a list of a program and its arguments',
});

export const ownVariable = variableName.refine(
  (name) => !name.startsWith('SONDE_'),
  'must not start with SONDE_, which Sonde sets',
);

export const environment = z.record(ownVariable, value.transform(String));
