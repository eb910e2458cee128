import { isInputError } from '../../errors';

export type Path = readonly (string | number)[];

/** One thing wrong with a study, and where. */
export interface Fault {
  readonly path: Path;
  readonly message: string;
}

/** The InputError that `check` throws, if any, as faults at `path`. */
export function faultsOf(path: Path, check: () => unknown): Fault[] {
  try {
    check();
    return [];
  } catch (error) {
    if (!isInputError(error)) throw error;
    return error.problems.map((message) => ({ path, message }));
  }
}

/** "components.db.steps[0].run: must not be empty." */
export function describeFault({ path, message }: Fault): string {
  const place = path
    .map((key, depth) => (typeof key === 'number' ? `[${key}]` : `${depth > 0 ? '.' : ''}${key}`))
    .join('');
  return `${place ? `${place}: ` : ''}${message}${/[.?…]$/.test(message) ? '' : '.'}`;
}
