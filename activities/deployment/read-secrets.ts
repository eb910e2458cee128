import { InputError } from '../../shared/contracts/input-error';
import { Secrets } from '../../shared/deployment/secrets';
import { fieldsOf } from '../../shared/study/hosts/fields';
import type { Study } from '../../shared/study/study';
import type { HostContext } from '../hosts/host';

export function secretNamesOf(study: Study): string[] {
  return [...study.secrets, ...fieldsOf(study.hosts).flatMap(({ field }) => ('secret' in field ? field.secret : []))];
}

export function readSecrets(names: readonly string[], environment: HostContext['environment']): Secrets {
  const missing = names.filter((name) => environment[name] === undefined);
  if (missing.length > 0) {
    throw new InputError(missing.map((name) => `the secret ${name} is not set. Set it in the worker's environment.`));
  }
  return new Secrets(new Map(names.map((name) => [name, environment[name] as string])));
}
