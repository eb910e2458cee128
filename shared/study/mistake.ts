import { isInputError } from '../errors';

export type Path = readonly (string | number)[];

/** One thing wrong with a study, and where. */
export interface Mistake {
  readonly path: Path;
  readonly message: string;
}

/** The InputError that `check` throws, if any, as mistakes at `path`. */
export function mistakesOf(path: Path, check: () => unknown): Mistake[] {
  try {
    check();
    return [];
  } catch (error) {
    if (!isInputError(error)) throw error;
    return error.problems.map((message) => ({ path, message }));
  }
}

/** "components.db.steps[0].run: must not be empty." */
export function describeMistake({ path, message }: Mistake): string {
  const place = path
    .map((key, depth) => (typeof key === 'number' ? `[${key}]` : `${depth > 0 ? '.' : ''}${key}`))
    .join('');
  return `${place ? `${place}: ` : ''}${message}${/[.?…]$/.test(message) ? '' : '.'}`;
}
