const MOST_PROBLEMS = 200;

/**
 * Something that the user can mend. Each problem names the place and the fix.
 * The command line exits with status 2 on it, and a workflow fails at once with the type `BadInput`.
 */
export class InputError extends Error {
  override readonly name = 'InputError';
  readonly problems: readonly string[];

  constructor(problems: string | readonly string[]) {
    const all = typeof problems === 'string' ? [problems] : problems;
    const more = all.length - MOST_PROBLEMS;
    const list = more > 1 ? [...all.slice(0, MOST_PROBLEMS), `There are ${more} more problems.`] : all;
    super(list.join('\n'));
    this.problems = list;
  }
}

/** By name, since an error loses its class on the way out of a worker thread. */
export function isInputError(error: unknown): error is InputError {
  return (error as Error | undefined)?.name === 'InputError';
}

export function messageOf(error: unknown): string {
  return (error as Error | undefined)?.message || String(error);
}
