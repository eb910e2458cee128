import type { SecretName } from '../../../shared/study/hosts/fields';
import { HostRefused } from '../errors';
import type { Environment } from '../host';

export function secretValue({ secret }: SecretName, environment: Environment): string {
  const value = environment[secret];
  if (value === undefined) throw new HostRefused(`The secret ${secret} is not set in the worker's environment.`);
  return value;
}
