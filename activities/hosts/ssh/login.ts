import { readFile } from 'node:fs/promises';
import { userInfo } from 'node:os';
import { type AnyAuthMethod, utils } from 'ssh2';
import { messageOf } from '../../../shared/errors';
import { DEFAULT_SSH_PORT, type Machine, parseMachine, type ResolvedHost } from '../../../shared/study/hosts/kinds';
import { type Environment, HostRefused } from '../host';
import { secretValue } from '../provisioning';
import { type KnownKeys, knownKeysOf } from './known-hosts';

const USUAL_KEYS = ['~/.ssh/id_ed25519', '~/.ssh/id_ecdsa', '~/.ssh/id_rsa'];
const USUAL_KNOWN_HOSTS = '~/.ssh/known_hosts';

type LoginSettings = Omit<ResolvedHost<'ssh'>, 'kind' | 'machines' | 'folder'>;

/** All that is needed to log in to one machine. */
export interface Login {
  readonly host: string;
  readonly port: number;
  readonly user: string;
  readonly methods: readonly AnyAuthMethod[];
  readonly knownKeys: KnownKeys;
  /** Where the known keys are from, for messages. */
  readonly knownFrom: string;
  /** For a server made a moment ago, whose key no one can know yet. */
  readonly trustsAnyKey?: boolean;
  readonly jump?: Login;
}

export async function loginTo(machine: Machine, settings: LoginSettings, environment: Environment): Promise<Login> {
  const { host, port = settings.port ?? DEFAULT_SSH_PORT, user = settings.user ?? userInfo().username } = machine;
  const knownFrom = settings.known_hosts ?? USUAL_KNOWN_HOSTS;
  const knownHosts = await readOnWorker(knownFrom, environment).catch(() => '');
  const jumpSettings = { ...settings, port: undefined, jump: undefined };
  return {
    host,
    port,
    user,
    methods: await methodsFor(user, settings, environment),
    knownKeys: knownKeysOf(knownHosts, host, port),
    knownFrom,
    jump: settings.jump ? await loginTo(parseMachine(settings.jump), jumpSettings, environment) : undefined,
  };
}

async function methodsFor(
  username: string,
  settings: LoginSettings,
  environment: Environment,
): Promise<AnyAuthMethod[]> {
  const passphrase = settings.key_passphrase && secretValue(settings.key_passphrase, environment);
  const withKey = async (path: string): Promise<AnyAuthMethod> => {
    const key = await readOnWorker(path, environment);
    const parsed = utils.parseKey(key, passphrase);
    if (parsed instanceof Error) throw parsed;
    if (!parsed.isPrivateKey()) throw new Error('it is a public key');
    return { type: 'publickey', username, key, passphrase };
  };
  if (settings.key_file !== undefined) {
    try {
      return [await withKey(settings.key_file)];
    } catch (error) {
      throw new HostRefused(
        `The key ${settings.key_file} cannot be used: ${messageOf(error)}. Check key_file and key_passphrase.`,
      );
    }
  }
  const agent = environment.SSH_AUTH_SOCK;
  const usual = await Promise.all(USUAL_KEYS.map((path) => withKey(path).catch(() => [])));
  const methods: AnyAuthMethod[] = [...(agent ? [{ type: 'agent' as const, username, agent }] : []), ...usual.flat()];
  if (methods.length === 0)
    throw new HostRefused('The worker has no SSH key to log in with. Give key_file, or start an agent.');
  return methods;
}

async function readOnWorker(path: string, { HOME }: Environment): Promise<string> {
  if (!path.startsWith('~/')) return await readFile(path, 'utf8');
  if (!HOME) throw new Error('HOME is not set');
  return await readFile(`${HOME}${path.slice(1)}`, 'utf8');
}
