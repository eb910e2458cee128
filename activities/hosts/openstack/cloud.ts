import { readFile } from 'node:fs/promises';
import { parse } from 'yaml';
import { z } from 'zod';
import type { ResolvedHost } from '../../../shared/study/hosts/kinds';
import { suggest } from '../../../shared/text/suggest';
import { type Environment, HostRefused } from '../host';
import { secretValue } from '../provisioning';

/** Settings by their names in clouds.yaml, with those under `auth` among the rest. */
export type Cloud = Readonly<Record<string, string | undefined>> & { readonly auth_url: string };

const entrySchema = z.looseObject({ auth: z.record(z.string(), z.unknown()).optional() });
const fileSchema = z.object({ clouds: z.record(z.string(), entrySchema) });

export async function cloudOf(spec: ResolvedHost<'openstack'>, environment: Environment): Promise<Cloud> {
  const fromStudy = {
    auth_url: spec.auth_url,
    username: spec.username,
    password: spec.password && secretValue(spec.password, environment),
    project_id: spec.project_id,
    user_domain_name: spec.domain,
    region_name: spec.region,
  };
  // The worker's own login never goes to an address that a study names.
  const fromWorker = spec.auth_url ? { cacert: environment.OS_CACERT } : await workerCloud(spec.cloud, environment);
  const cloud = { ...fromWorker, ...textSettings(fromStudy) } as Partial<Cloud>;
  if (cloud.auth_url) return { ...cloud, auth_url: cloud.auth_url };
  throw new HostRefused(
    'No OpenStack cloud is named. Give cloud or auth_url, or set OS_CLOUD or OS_AUTH_URL on the worker.',
  );
}

async function workerCloud(named: string | undefined, environment: Environment): Promise<Record<string, string>> {
  const variables = Object.entries(environment).filter(([key]) => key.startsWith('OS_'));
  const name = named ?? environment.OS_CLOUD;
  if (!name)
    return textSettings(Object.fromEntries(variables.map(([key, value]) => [key.slice(3).toLowerCase(), value])));
  const clouds = await readClouds('clouds', environment.OS_CLIENT_CONFIG_FILE, environment);
  const secure = await readClouds('secure', environment.OS_CLIENT_SECURE_FILE, environment);
  if (!Object.hasOwn(clouds, name)) {
    throw new HostRefused(`The worker's clouds.yaml has no cloud "${name}". ${suggest(name, Object.keys(clouds))}`);
  }
  const [open, hidden] = [clouds[name], secure[name]];
  return textSettings({ password: environment.OS_PASSWORD, ...open, ...open.auth, ...hidden, ...hidden?.auth });
}

/** The first file found wins, as in OpenStack's own clients. */
async function readClouds(
  stem: string,
  chosenPath: string | undefined,
  { HOME, XDG_CONFIG_HOME = HOME && `${HOME}/.config` }: Environment,
): Promise<z.infer<typeof fileSchema>['clouds']> {
  const folders = ['.', ...(XDG_CONFIG_HOME ? [`${XDG_CONFIG_HOME}/openstack`] : []), '/etc/openstack'];
  const paths = [
    ...(chosenPath ? [chosenPath] : []),
    ...folders.flatMap((at) => [`${at}/${stem}.yaml`, `${at}/${stem}.yml`]),
  ];
  for (const path of paths) {
    const text = await readFile(path, 'utf8').catch(() => undefined);
    if (text === undefined) continue;
    try {
      // Every value stays text, so a password of digits keeps its zeros.
      return fileSchema.parse(parse(text, { schema: 'failsafe', merge: true, logLevel: 'error' })).clouds;
    } catch {
      // The parser's own message would quote the line, which may hold a password.
      throw new HostRefused(`${path} must be YAML with the key "clouds", and a map of settings for each cloud.`);
    }
  }
  return {};
}

function textSettings(settings: Record<string, unknown>): Record<string, string> {
  const isText = (entry: [string, unknown]): entry is [string, string] =>
    typeof entry[1] === 'string' && entry[1] !== '';
  return Object.fromEntries(Object.entries(settings).filter(isText));
}
