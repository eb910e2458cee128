import type { FailureCause } from '../../study/failure-cause';

export const FAILURES_TITLE = 'What does not run';

/** "workers >= 7: too many connections". */
export function headlineOf({ where, error, what }: FailureCause): string {
  return [where, error ?? what].filter(Boolean).join(': ') || 'No cause is recorded';
}

/** For a terminal. */
export function failureLines(causes: readonly FailureCause[]): string[] {
  return [FAILURES_TITLE, ...causes.flatMap((cause) => [`  ${headlineOf(cause)}`, `    ${cause.detail}`])];
}
