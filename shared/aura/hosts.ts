import { InputError } from '../errors';
import type { Warning } from '../study/warnings';
import { counted } from '../text/quantities';
import { quote } from '../text/wording';
import type { Application, Module } from './description';

/** The variable of the worker's environment that stands for the cloud's password. */
export const PASSWORD_SECRET = 'OS_PASSWORD';

type Cloud = Application['cloud-conf'];

/** As written in a study file. AURA logs in as root everywhere. */
export function hostOf(module: Module, cloud: Cloud, fileName: string): object {
  const { name, address, multiplicity, image_id: image, flavor_id: flavor } = module;
  const place = `${fileName}: module ${quote(name)}`;
  if (address.length === 0) {
    if (!image || !flavor) throw new InputError(`${place} needs an address, or both image_id and flavor_id.`);
    return { kind: 'openstack', ...loginOf(cloud), network: cloud?.network_name, image, flavor };
  }
  if (address.length < multiplicity) {
    const has = counted(address.length, 'address', 'addresses');
    throw new InputError(`${place} has ${multiplicity} replicas and ${has}. Give an address for each.`);
  }
  return {
    kind: 'ssh',
    machines: address.map((text) => (/^[\da-f]*:[\da-f]*:/i.test(text) ? `[${text}]` : text)),
    user: 'root',
  };
}

/** What the user must still do before the hosts work. */
export function hostWarnings({ modules, 'cloud-conf': cloud }: Application): Warning[] {
  if (modules.every(({ address }) => address.length > 0)) return [];
  const login = loginOf(cloud)
    ? `Set ${PASSWORD_SECRET} to the cloud's password in the worker's environment.`
    : 'cloud-conf is incomplete, so the worker logs in by its clouds.yaml or its OS_* variables.';
  const servers =
    'Servers are named after their deployment, not their module, so scripts must not rely on a host name. ' +
    "Add key_name to a host unless its image already trusts the worker's SSH key.";
  const warnings = [
    { kind: 'cloud-login', message: login },
    { kind: 'cloud-servers', message: servers },
  ];
  if (!/\/v2(\.0)?\/?$/.test(cloud?.auth_url ?? '')) return warnings;
  return [...warnings, { kind: 'keystone-v2', message: 'auth_url named Keystone v2, and now names v3.' }];
}

function loginOf(cloud: Cloud): object | undefined {
  const { auth_url: url, username, project_id, domain } = cloud ?? {};
  if (!url || !username || !project_id) return undefined;
  return { auth_url: url.replace(/\/v2(\.0)?\/?$/, '/v3'), username, password: PASSWORD_SECRET, project_id, domain };
}
