import type { Secrets } from '../../shared/deployment/secrets';
import { InputError } from '../../shared/errors';
import { secretsNamedBy } from '../../shared/study/mentions';
import type { Study } from '../../shared/study/study';
import type { Environment } from '../hosts/host';
import { knownSecrets } from '../hosts/provisioning';

export { knownSecrets };

/** Not only those that scripts are given: a local script inherits the worker's environment, and may print any. */
export function secretNamesOf(study: Study): string[] {
  return secretsNamedBy(study).map(({ name }) => name);
}

/** Throws an InputError unless all of them are set. */
export function readSecrets(names: readonly string[], environment: Environment): Secrets {
  const missing = names.filter((name) => environment[name] === undefined);
  if (missing.length > 0) {
    throw new InputError(missing.map((name) => `the secret ${name} is not set. Set it in the worker's environment.`));
  }
  return knownSecrets(names, environment);
}
