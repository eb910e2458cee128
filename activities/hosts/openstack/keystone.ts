import type { AxiosInstance } from 'axios';
import { HostRefused } from '../host';
import type { Cloud } from './cloud';
import { send } from './http';

export type Service = 'compute' | 'image' | 'network';

interface TokenBody {
  readonly token: {
    readonly issued_at: string;
    readonly expires_at: string;
    readonly catalog?: readonly {
      readonly type: string;
      readonly endpoints: readonly { readonly interface: string; readonly region_id?: string; readonly url: string }[];
    }[];
  };
}

export interface Token {
  readonly id: string;
  readonly renewAtMs: number;
  urlOf(service: Service): string;
}

/** A token is renewed when this much of its life has passed. */
const USED_LIFE = 0.9;

export async function issueToken(http: AxiosInstance, cloud: Cloud): Promise<Token> {
  const url = `${cloud.auth_url.replace(/(\/v[23](\.0)?)?\/*$/, '')}/v3/auth/tokens`;
  const { headers, data } = await send<TokenBody>(http, { method: 'POST', url, data: { auth: authOf(cloud) } });
  const id = headers['x-subject-token'];
  if (!id) throw new HostRefused(`${url} gave no token. Check that auth_url is that of Keystone v3.`);
  // The token's lifetime is used rather than its expiry time, since the cloud's clock may differ from ours.
  const lifeMs = Date.parse(data.token.expires_at) - Date.parse(data.token.issued_at);
  return { id, renewAtMs: Date.now() + USED_LIFE * lifeMs, urlOf: (service) => endpointOf(data, service, cloud) };
}

function authOf(cloud: Cloud): object {
  const {
    application_credential_id: id,
    application_credential_name: name,
    application_credential_secret: secret,
  } = cloud;
  const stated = cloud.auth_type?.replace(/^v3/, '') ?? 'password';
  // A vendor's profile may say "password" by default, while the user gives only a credential.
  const isCredential = secret && (id ?? name) && (!cloud.auth_type || (stated === 'password' && !cloud.password));
  const type = isCredential ? 'applicationcredential' : stated;
  const hasUser = Boolean(cloud.user_id ?? cloud.username);
  const user = cloud.user_id ? { id: cloud.user_id } : { name: cloud.username, domain: domainOf(cloud, 'user') };
  if (type === 'applicationcredential') {
    if (!secret || !(id ?? (name && hasUser))) {
      throw new HostRefused(
        "An OpenStack application credential needs its secret, and its id or its name and user's name.",
      );
    }
    const application_credential = id ? { id, secret } : { name, user, secret };
    return { identity: { methods: ['application_credential'], application_credential } };
  }
  if (type !== 'password') {
    throw new HostRefused(
      `Sonde cannot log in to OpenStack with auth_type ${cloud.auth_type}. Use a password, or "openstack application credential create".`,
    );
  }
  const { password } = cloud;
  const projectId = cloud.project_id ?? cloud.tenant_id;
  const projectName = cloud.project_name ?? cloud.tenant_name;
  if (!hasUser || !password || !(projectId ?? projectName)) {
    throw new HostRefused('The OpenStack login needs a user, a password and a project, or an application credential.');
  }
  const project = projectId ? { id: projectId } : { name: projectName, domain: domainOf(cloud, 'project') };
  return { identity: { methods: ['password'], password: { user: { ...user, password } } }, scope: { project } };
}

function domainOf(cloud: Cloud, owner: 'user' | 'project'): object {
  const name = cloud[`${owner}_domain_name`] ?? cloud.domain_name;
  return name ? { name } : { id: cloud[`${owner}_domain_id`] ?? cloud.domain_id ?? 'default' };
}

function endpointOf({ token }: TokenBody, service: Service, cloud: Cloud): string {
  const override = cloud[`${service}_endpoint_override`];
  if (override) return override.replace(/\/+$/, '');
  // OpenStack's own clients also let the older name win.
  const wanted = (cloud.endpoint_type ?? cloud.interface ?? 'public').replace(/URL$/, '');
  const offered = (token.catalog ?? [])
    .flatMap(({ type, endpoints }) => (type === service ? endpoints : []))
    .filter((endpoint) => endpoint.interface === wanted);
  const matching = offered.filter(({ region_id }) => !cloud.region_name || region_id === cloud.region_name);
  const regionsOf = (endpoints: typeof offered): unknown[] => [...new Set(endpoints.map(({ region_id }) => region_id))];
  if (regionsOf(matching).length === 1) return matching[0].url.replace(/\/+$/, '');
  if (offered.length === 0) throw new HostRefused(`The cloud's catalog has no ${wanted} ${service} service.`);
  throw new HostRefused(
    `Set region to one where the cloud has its ${service} service: ${regionsOf(offered).join(', ')}.`,
  );
}
