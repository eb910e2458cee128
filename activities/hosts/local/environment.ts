import type { Environment } from '../host';

const WORKER_ONLY = /^(SONDE_DATABASE_URL$|TEMPORAL_)/;

/** What scripts inherit: the worker's environment, less the way into its store and its Temporal service. */
export function scriptEnvironment(environment: Environment): Record<string, string> {
  return Object.fromEntries(
    Object.entries(environment).flatMap(([name, value]) =>
      value === undefined || WORKER_ONLY.test(name) ? [] : [[name, value]],
    ),
  );
}
