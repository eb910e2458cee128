import type { ZodType } from 'zod';
import { InputError, messageOf } from '../errors';

export function looksLikeJson(text: string): boolean {
  return /^\s*(\{\s*["}]|\[\s*[[{\]])/.test(text);
}

/** Parses a tool's JSON export. `what` names the format in errors. */
export function parseJson<T>(text: string, schema: ZodType<T>, fileName: string, what: string): T {
  const result = schema.safeParse(parseSyntax(text, fileName));
  if (result.success) return result.data;
  const [{ path, message }] = result.error.issues;
  throw new InputError(`${fileName} is not ${what}: at ${path.join('.') || 'the top'}: ${message}.`);
}

function parseSyntax(text: string, fileName: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    // The parser's own message may quote the text, and that may hold a password.
    const position = /at position (\d+)/.exec(messageOf(error))?.[1];
    const line = position === undefined ? '' : `:${text.slice(0, Number(position)).split('\n').length}`;
    throw new InputError(`${fileName}${line}: this is not valid JSON. Check its commas, quotes and closing brackets.`);
  }
}
