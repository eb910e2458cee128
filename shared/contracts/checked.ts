import type { z } from 'zod';
import { InputError } from '../errors';
import { checkWith } from '../study/file/schema-mistakes';
import { describeMistake } from '../study/mistake';

/** Parses what a program sent. Throws an InputError that names each mistake by its place inside `name`. */
export function checked<Schema extends z.ZodType>(schema: Schema, input: unknown, name: string): z.output<Schema> {
  const { value, mistakes } = checkWith(schema, input);
  if (mistakes.length === 0) return value as z.output<Schema>;
  throw new InputError(mistakes.map(({ path, message }) => describeMistake({ path: [name, ...path], message })));
}
