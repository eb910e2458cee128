import { readFile } from 'node:fs/promises';
import { parse } from 'yaml';
import { z } from 'zod';
import type { ResolvedHost } from '../../../shared/study/hosts/kinds';
import { suggest } from '../../../shared/text/suggest';
import { type Environment, HostRefused } from '../host';
import { secretValue } from '../provisioning';

/** Settings by their names in clouds.yaml, with those under `auth` among the rest. */
export type Cloud = Readonly<Record<string, string | undefined>> & { readonly auth_url: string };

const entrySchema = z.looseObject({
  auth: z.record(z.string(), z.unknown()).optional(),
  profile: z.string().optional(),
  regions: z.array(z.union([z.string(), z.looseObject({ name: z.string() }).transform(({ name }) => name)])).optional(),
});
const cloudsSchema = z.record(z.string(), entrySchema);

type Entry = z.infer<typeof entrySchema>;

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
  // A vendor's profile may have one address for each region.
  if (cloud.auth_url) return { ...cloud, auth_url: cloud.auth_url.replace('{region_name}', cloud.region_name ?? '') };
  throw new HostRefused(
    'No OpenStack cloud is named. Give cloud or auth_url, or set OS_CLOUD or OS_AUTH_URL on the worker.',
  );
}

async function workerCloud(named: string | undefined, environment: Environment): Promise<Record<string, string>> {
  const variables = Object.entries(environment).filter(([key]) => key.startsWith('OS_'));
  const name = named ?? environment.OS_CLOUD;
  if (!name)
    return textSettings(Object.fromEntries(variables.map(([key, value]) => [key.slice(3).toLowerCase(), value])));
  const clouds = await readClouds('clouds', 'clouds', environment.OS_CLIENT_CONFIG_FILE, environment);
  const secure = await readClouds('secure', 'clouds', environment.OS_CLIENT_SECURE_FILE, environment);
  if (!Object.hasOwn(clouds, name)) {
    throw new HostRefused(`The worker's clouds.yaml has no cloud "${name}". ${suggest(name, Object.keys(clouds))}`);
  }
  const profile = secure[name]?.profile ?? clouds[name].profile;
  const vendor = profile
    ? (await readClouds('clouds-public', 'public-clouds', undefined, environment))[profile]
    : undefined;
  const settings: Record<string, string> = Object.assign(
    textSettings({ password: environment.OS_PASSWORD }),
    ...[vendor, clouds[name], secure[name]].map(settingsOf),
    textSettings({ region_name: environment.OS_REGION_NAME }),
  );
  if (settings.auth_url || !profile) return settings;
  throw new HostRefused(
    `The cloud "${name}" has no auth_url, and its profile "${profile}" is not in the worker's clouds-public.yaml. Sonde has no profiles built in, so add auth_url to the cloud.`,
  );
}

/** The first of `regions` is the default one. */
function settingsOf(entry: Entry | undefined): Record<string, string> {
  return textSettings({ region_name: entry?.regions?.[0], ...entry, ...entry?.auth });
}

/** The first file found wins, as in OpenStack's own clients. */
async function readClouds(
  stem: string,
  key: string,
  chosenPath: string | undefined,
  { HOME, XDG_CONFIG_HOME = HOME && `${HOME}/.config` }: Environment,
): Promise<Record<string, Entry>> {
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
      return cloudsSchema.parse(parse(text, { schema: 'failsafe', merge: true, logLevel: 'error' })[key]);
    } catch {
      // The parser's own message would quote the line, which may hold a password.
      throw new HostRefused(`${path} must be YAML with the key "${key}", and a map of settings for each cloud.`);
    }
  }
  return {};
}

function textSettings(settings: Record<string, unknown>): Record<string, string> {
  const isText = (entry: [string, unknown]): entry is [string, string] =>
    typeof entry[1] === 'string' && entry[1] !== '';
  return Object.fromEntries(Object.entries(settings).filter(isText));
}
