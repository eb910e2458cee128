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

/** The surest first. An indented line is a stack frame or a piece of source, and `make` only repeats that it failed. */
const ERROR_LINES = [
  /^(?!\s|make\b).*(error|fatal|exception|panic)(?!s)/i,
  /^(?!\s|make\b).*(fail|denied|refused|cannot|could not|not found|no such|too many|out of)/i,
  /\S/,
];

/** The last line of a step's output that names an error, or else its last line. */
export function errorLineOf(output: readonly string[]): string | undefined {
  return ERROR_LINES.map((pattern) => output.findLast((line) => pattern.test(line))).find(Boolean);
}

/** A failure's first line says what happened, and the last one that names an error often says why. */
export function failureSummaryOf(message: string): string {
  const [first, ...output] = message.trim().split('\n');
  return [first, errorLineOf(output)].filter(Boolean).join(' ');
}

/** Temporal wraps a failure once for each activity and workflow that it passes through. The first typed one is Sonde's own. */
export function rootCause(error: unknown): unknown {
  const { name, cause } = (error ?? {}) as Error;
  return name === 'ApplicationFailure' || !cause ? error : rootCause(cause);
}

/** The `type` of every ApplicationFailure that Sonde raises. */
export type FailureType =
  /** The study, a file or an option is wrong. Never retried. */
  | 'BadInput'
  /** This worker's store is not the one that holds the study. */
  | 'StoreNotShared'
  /** The first deployments all failed, or none measured anything. */
  | 'NothingMeasured'
  /** Hosts cannot be had as described: wrong credentials, an unknown image, a limit that cannot be enforced. */
  | 'HostRefused'
  /** A host, its worker or one of its services is gone. The deployment starts again. */
  | 'HostLost'
  /** One attempt of a step failed, and another follows. */
  | 'StepFailed'
  /** Sampling, fitting or training broke down. It is deterministic, so it is not retried. */
  | 'ComputationFailed'
  /** An activity kept failing for a reason that waiting does not mend, such as a damaged store. */
  | 'WorkerFailed'
  /** A webhook was not delivered. */
  | 'NotDelivered';

/** What no retry can mend, and what stops a study. A workflow fails at once with its type. */
export class FinalError extends Error {
  override readonly name = 'FinalError';

  constructor(
    readonly type: FailureType,
    message: string,
  ) {
    super(message);
  }
}
