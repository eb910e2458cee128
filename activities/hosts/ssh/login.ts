import { readFile } from 'node:fs/promises';
import { userInfo } from 'node:os';
import { type AnyAuthMethod, utils } from 'ssh2';
import { messageOf } from '../../../shared/errors';
import { DEFAULT_SSH_PORT, type Machine, parseMachine, type ResolvedHost } from '../../../shared/study/hosts/kinds';
import { type Environment, HostRefused } from '../host';
import { secretValue } from '../provisioning';
import { configOf, expandTokens } from './config';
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
  /** ~/.ssh/config gives it a ProxyCommand, which Sonde does not run. */
  readonly hasProxyCommand: boolean;
}

/** The machine's own user and port come first, then the study's, and then those of ~/.ssh/config. */
export function loginTo(machine: Machine, settings: LoginSettings, environment: Environment): Promise<Login> {
  const { user = settings.user, port = settings.port } = machine;
  return hopTo({ ...machine, user, port }, settings.jump ? [settings.jump] : undefined, [], settings, environment);
}

/** `jumps` lead to the machine, and `beyond` names the machines that it leads to as a jump host itself. */
async function hopTo(
  machine: Machine,
  jumps: readonly string[] | undefined,
  beyond: readonly string[],
  settings: LoginSettings,
  environment: Environment,
): Promise<Login> {
  const config = configOf(machine, environment);
  const host = config.hostName;
  const { port = config.port ?? DEFAULT_SSH_PORT, user = config.user ?? settings.user ?? userInfo().username } =
    machine;
  const expand = (path: string): string => expandTokens(path, machine.host, { host, port, user });
  const ownFiles = settings.known_hosts
    ? [settings.known_hosts]
    : [...config.userKnownHosts.map(expand), USUAL_KNOWN_HOSTS];
  const knownHosts = await Promise.all(
    [...ownFiles, ...config.globalKnownHosts].map((path) => readOnWorker(path, environment).catch(() => '')),
  );
  const [knownName, knownPort] = config.hostKeyAlias ? [config.hostKeyAlias, DEFAULT_SSH_PORT] : [host, port];
  // A jump host may have a key of its own, beside the study's.
  const identityFiles = settings.key_file && beyond.length === 0 ? [] : config.identityFiles.map(expand);
  const passed = [...beyond, machine.host];
  return {
    host,
    port,
    user,
    methods: await methodsFor(user, identityFiles, settings, environment),
    knownKeys: knownKeysOf(knownHosts.join('\n'), knownName, knownPort),
    knownFrom: ownFiles.find((path) => path !== '/dev/null') ?? USUAL_KNOWN_HOSTS,
    jump: await lastJumpOf(jumps ?? config.jumps, passed, settings, environment),
    hasProxyCommand: config.hasProxyCommand,
  };
}

async function lastJumpOf(
  jumps: readonly string[],
  beyond: readonly string[],
  settings: LoginSettings,
  environment: Environment,
): Promise<Login | undefined> {
  const last = jumps.at(-1);
  if (last === undefined) return undefined;
  const machine = parseMachine(last);
  if (!machine.host)
    throw new HostRefused(`~/.ssh/config gives the jump host "${last}", which is not [USER@]HOST[:PORT].`);
  // A ProxyJump under `Host *` also covers the jump host, which cannot be reached through itself.
  const further = jumps.length > 1 ? jumps.slice(0, -1) : undefined;
  const isCircular = configOf(machine, environment).jumps.some((jump) =>
    [...beyond, machine.host].includes(parseMachine(jump).host),
  );
  return await hopTo(machine, further ?? (isCircular ? [] : undefined), beyond, settings, environment);
}

async function methodsFor(
  username: string,
  identityFiles: readonly string[],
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
  const usable = async (paths: readonly string[]): Promise<AnyAuthMethod[]> =>
    (await Promise.all(paths.map((path) => withKey(path).catch(() => [])))).flat();
  const configured = await usable(identityFiles);
  if (settings.key_file !== undefined) {
    try {
      return [...configured, await withKey(settings.key_file)];
    } catch (error) {
      throw new HostRefused(
        `The key ${settings.key_file} cannot be used: ${messageOf(error)}. Check key_file and key_passphrase.`,
      );
    }
  }
  const agent = environment.SSH_AUTH_SOCK;
  const fromAgent = agent ? [{ type: 'agent' as const, username, agent }] : [];
  const methods: AnyAuthMethod[] = [...configured, ...fromAgent, ...(await usable(USUAL_KEYS))];
  if (methods.length === 0)
    throw new HostRefused('The worker has no SSH key to log in with. Give key_file, or start an agent.');
  return methods;
}

async function readOnWorker(path: string, { HOME }: Environment): Promise<string> {
  if (!path.startsWith('~/')) return await readFile(path, 'utf8');
  if (!HOME) throw new Error('HOME is not set');
  return await readFile(`${HOME}${path.slice(1)}`, 'utf8');
}
