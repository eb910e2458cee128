import type { ZodType } from 'zod';
import { InputError, messageOf } from '../errors';

export function looksLikeJson(text: string): boolean {
  return /^\s*(\{\s*["}]|\[\s*[[{\]])/.test(text);
}

/** Text that is not JSON is an InputError, which `describe` words from the parser's own message. */
export function parseJson(text: string, describe: (reason: string) => string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InputError(describe(messageOf(error)));
  }
}

/** Parses another tool's JSON export. `what` names the format in errors, and `advice` is for JSON of another shape. */
export function parseJsonAs<T>(text: string, schema: ZodType<T>, fileName: string, what: string, advice = ''): T {
  const value = parseJson(text, (reason) => {
    // Only the position is shown, since the parser's message may quote the text, and that may hold a password.
    const position = /at position (\d+)/.exec(reason)?.[1];
    const line = position === undefined ? '' : `:${text.slice(0, Number(position)).split('\n').length}`;
    return `${fileName}${line}: this is not valid JSON. Check its commas, quotes and closing brackets.`;
  });
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const [{ path, message }] = result.error.issues;
  throw new InputError(
    `${fileName} is not ${what}: at ${path.join('.') || 'the top'}: ${message}.${advice && ` ${advice}.`}`,
  );
}
