import { z } from 'zod';
import { nearestWord, suggest } from '../../text/suggest';
import type { Mistake, Path } from '../mistake';

type Issue = z.core.$ZodIssue;

const TYPE_WORDS: Readonly<Record<string, string>> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a mapping of keys to values',
  record: 'a mapping of keys to values',
};

export type Checked<Output> =
  { readonly value: Output; readonly mistakes: [] } | { readonly value?: undefined; readonly mistakes: Mistake[] };

/** Parses with a zod schema, and words each issue for someone who has never heard of zod. */
export function checkWith<Schema extends z.ZodType>(schema: Schema, input: unknown): Checked<z.output<Schema>> {
  const result = schema.safeParse(input, { reportInput: true, error: wordIssue });
  if (result.success) return { value: result.data, mistakes: [] };
  const mistakes = result.error.issues.flatMap((issue) => mistakesOfIssue(issue, []));
  // A misspelt key is one mistake, not an unknown key and a missing one.
  const isExplained = ({ path, message }: Mistake): boolean =>
    message === MISSING &&
    mistakes.some(
      (other) =>
        String(other.path.slice(0, -1)) === String(path.slice(0, -1)) && other.message.endsWith(`"${path.at(-1)}"?`),
    );
  return { mistakes: mistakes.filter((mistake) => !isExplained(mistake)) };
}

const MISSING = 'is missing. Add it';

function wordIssue(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'invalid_type':
      return `must be ${TYPE_WORDS[issue.expected] ?? issue.expected}`;
    case 'too_small':
      if (issue.origin === 'array' || issue.origin === 'string') return 'must not be empty';
      return `must be ${issue.inclusive ? 'at least' : 'above'} ${issue.minimum}, not ${issue.input}`;
    case 'too_big':
      if (issue.origin === 'array' || issue.origin === 'string') return `is longer than the limit of ${issue.maximum}`;
      return `must be ${issue.inclusive ? 'at most' : 'below'} ${issue.maximum}, not ${issue.input}`;
    case 'invalid_value':
      return `cannot be ${shown(issue.input)}. ${suggest(String(issue.input), issue.values.map(String))}`;
    case 'invalid_union':
      return issue.inst instanceof z.ZodDiscriminatedUnion ? wordKind(issue.inst, issue.input) : undefined;
    case 'unrecognized_keys':
      // One line for each key, which mistakesOfIssue takes apart again.
      return issue.keys.map((key) => wordUnknownKey(key, issue.inst)).join('\n');
    default:
      return undefined;
  }
}

function wordKind(union: z.ZodDiscriminatedUnion, input: unknown): string {
  const { discriminator } = union.def;
  const kinds = [...union._zod.propValues[discriminator]].map(String);
  const written = (input as Record<string, unknown>)[discriminator];
  return `${written === undefined ? 'is missing' : `cannot be ${shown(written)}`}. ${suggest(String(written ?? ''), kinds)}`;
}

function wordUnknownKey(key: string, schema: unknown): string {
  const known = Object.keys((schema as z.ZodObject | undefined)?.shape ?? {}).filter((name) => name !== '$schema');
  const lacksSpace = key.includes(':') && nearestWord(key.split(':')[0], known) !== undefined;
  return `is not a key here. ${lacksSpace ? 'Put a space after the colon.' : suggest(key, known)}`;
}

function mistakesOfIssue(issue: Issue, parent: Path): Mistake[] {
  const path = [...parent, ...(issue.path as Path)];
  if (issue.code === 'unrecognized_keys') {
    const messages = issue.message.split('\n');
    return issue.keys.map((key, index) => ({ path: [...path, key], message: messages[index] }));
  }
  if (issue.code === 'invalid_key')
    return issue.issues.map(({ message }) => ({ path, message: `the name ${message}` }));
  if (issue.code === 'invalid_union' && issue.errors.length > 0) {
    // Of the forms that a value may take, the one with the right type says best what is wrong.
    const meant = issue.errors.find((issues) => !issues.every(isWrongType));
    if (meant) return meant.flatMap((inner) => mistakesOfIssue(inner, path));
  } else if (issue.code !== 'invalid_type') return [{ path, message: issue.message }];
  if (issue.input === undefined) return [{ path, message: MISSING }];
  const rule =
    issue.code === 'invalid_union' && !issue.message.startsWith('must')
      ? issue.errors.at(-1)?.[0].message
      : issue.message;
  return [{ path, message: `${rule}, not ${shown(issue.input)}` }];
}

function isWrongType(issue: Issue): boolean {
  if (issue.path.length > 0) return false;
  if (issue.code === 'invalid_union') return issue.errors.length > 0 && issue.errors.flat().every(isWrongType);
  if (issue.code === 'invalid_value') return typeof issue.input === 'object';
  return issue.code === 'invalid_type' && !(issue.expected === 'int' && typeof issue.input === 'number');
}

function shown(input: unknown): string {
  if (input === null) return 'empty';
  if (typeof input === 'object') return Array.isArray(input) ? 'a list' : 'a mapping';
  return typeof input === 'string' ? JSON.stringify(input.slice(0, 60)) : String(input);
}
