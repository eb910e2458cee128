/** Temporal wraps a failure once for each activity and workflow that it passes through. The first typed one is Sonde's own. */
export function rootCause(error: unknown): unknown {
  const { name, cause } = (error ?? {}) as Error;
  return name === 'ApplicationFailure' || !cause ? error : rootCause(cause);
}
