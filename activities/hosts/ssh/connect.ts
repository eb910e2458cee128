import { promisify } from 'node:util';
import { Client, type ClientChannel, type ClientErrorExtensions, type ServerHostKeyAlgorithm, utils } from 'ssh2';
import { HostRefused } from '../host';
import { type Channel, tailOf } from '../remote/session';
import { fingerprintOf } from './known-hosts';
import type { Login } from './login';

const LOGIN_TIMEOUT_MS = 10_000;
const SHELL_TIMEOUT_MS = 60_000;
const SHELL_RAN = 'sonde-shell-ran';
const KEEPALIVE_INTERVAL_MS = 10_000;
const KEY_ALGORITHMS: readonly ServerHostKeyAlgorithm[] = [
  'ssh-ed25519',
  'ecdsa-sha2-nistp256',
  'ecdsa-sha2-nistp384',
  'ecdsa-sha2-nistp521',
  'rsa-sha2-512',
  'rsa-sha2-256',
];

interface Connection {
  readonly client: Client;
  readonly hostKey: string;
}

/** The machine accepted no key, or ran no shell. One that is still booting may not have set up its user yet. */
export class LoginRefused extends HostRefused {}

export async function openShell(login: Login): Promise<Channel> {
  const { client } = await connect(login);
  try {
    const stream = await promisify<string, ClientChannel>(client.exec.bind(client))('sh');
    const stderr = tailOf(stream.stderr);
    const ended = new Promise<string>((resolve) => {
      stream.once('close', () => resolve(stderr() || 'the connection dropped'));
      client.once('error', (error) => resolve(error.message));
    });
    return { input: stream, output: stream, ended, close: () => client.destroy() };
  } catch (error) {
    client.destroy();
    throw error;
  }
}

/** Logs in, sees that a shell runs, and returns the machine's host key. */
export async function tryLogin(login: Login): Promise<string> {
  const { client, hostKey } = await connect(login);
  try {
    await checkShell(client, login);
    return hostKey;
  } finally {
    client.destroy();
  }
}

/** An account may accept the key and then run a fixed command instead, as root does on a cloud's stock images. */
async function checkShell(client: Client, { host, port, user }: Login): Promise<void> {
  const timer = setTimeout(() => client.destroy(), SHELL_TIMEOUT_MS);
  try {
    const stream = await promisify<string, ClientChannel>(client.exec.bind(client))(`sh -c 'echo ${SHELL_RAN}'`);
    const [stdout, stderr] = [tailOf(stream), tailOf(stream.stderr)];
    await new Promise<void>((resolve, reject) => {
      const refusal = (): string =>
        `${host}:${port} accepted the key for the user ${user}, but ran no shell. It said: ${stdout() || stderr() || 'nothing'}\nCheck user.`;
      stream.on('data', () => {
        if (stdout().includes(SHELL_RAN)) resolve();
        // Unlike other refusals, this one does not pass once the machine has booted.
        else if (/Please login as.*\.$/.test(stdout())) reject(new HostRefused(refusal()));
      });
      stream.once('close', (status?: number | null) =>
        reject(typeof status === 'number' ? new LoginRefused(refusal()) : new Error(`${host}:${port} ran no shell`)),
      );
    });
  } finally {
    clearTimeout(timer);
  }
}

async function connect(login: Login): Promise<Connection> {
  if (!login.jump) {
    return await logIn(login).catch((error: Error) => {
      if (login.hasProxyCommand) error.message += ' (Sonde does not run the ProxyCommand of ~/.ssh/config; give jump)';
      throw error;
    });
  }
  const { client: jump } = await connect(login.jump);
  // The jump host itself would wait minutes for a machine that does not answer.
  const timer = setTimeout(() => jump.destroy(), 2 * LOGIN_TIMEOUT_MS);
  try {
    const tunnel = await promisify(jump.forwardOut.bind(jump))('127.0.0.1', 0, login.host, login.port);
    tunnel.once('close', () => jump.destroy());
    const connection = await logIn(login, tunnel);
    connection.client.once('close', () => jump.destroy());
    return connection;
  } catch (error) {
    jump.destroy();
    throw error;
  } finally {
    clearTimeout(timer);
  }
}

function logIn(login: Login, sock?: ClientChannel): Promise<Connection> {
  const { host, port, user, methods } = login;
  const client = new Client();
  return new Promise((resolve, reject) => {
    let hostKey = '';
    const hostVerifier = (key: Buffer): boolean => {
      hostKey = key.toString('base64');
      const problem = problemWithKey(login, hostKey);
      if (problem) reject(new HostRefused(`The host key of ${host}:${port} ${problem}`));
      return problem === undefined;
    };
    client.on('error', (error: Error & ClientErrorExtensions) => {
      // After a failing agent, the key files are still tried.
      if (error.level === 'agent') return;
      const refusal = `${host}:${port} accepted no key for the user ${user}. Check user and key_file.`;
      reject(error.level === 'client-authentication' ? new LoginRefused(refusal) : error);
      client.destroy();
    });
    client.once('close', () => reject(new Error(`${host}:${port} closed the connection`)));
    client.once('ready', () => resolve({ client: client.setNoDelay(true), hostKey }));
    client.connect({
      host,
      port,
      sock,
      username: user,
      authHandler: [...methods],
      hostVerifier,
      algorithms: { serverHostKey: knownKindsFirst(login) },
      readyTimeout: LOGIN_TIMEOUT_MS,
      keepaliveInterval: KEEPALIVE_INTERVAL_MS,
    });
  });
}

function problemWithKey({ host, port, knownKeys, knownFrom, trustsAnyKey }: Login, key: string): string | undefined {
  if (knownKeys.revoked.includes(key)) return `is marked as revoked in ${knownFrom}.`;
  if (trustsAnyKey || knownKeys.trusted.includes(key)) return undefined;
  if (knownKeys.trusted.length > 0) return `is ${fingerprintOf(key)}, which differs from the one in ${knownFrom}.`;
  return `is not in ${knownFrom}. If ${fingerprintOf(key)} is right, add it: ssh-keyscan -p ${port} ${host} >> ${knownFrom}`;
}

/** A server has several keys, and shows the first kind that the client asks for. */
function knownKindsFirst({ knownKeys }: Login): ServerHostKeyAlgorithm[] {
  const kinds = knownKeys.trusted.flatMap((key) => {
    const parsed = utils.parseKey(Buffer.from(key, 'base64'));
    return parsed instanceof Error ? [] : [parsed.type as string];
  });
  const isKnown = (algorithm: string): boolean => kinds.includes(algorithm.replace(/^rsa-.*/, 'ssh-rsa'));
  return KEY_ALGORITHMS.toSorted((left, right) => Number(isKnown(right)) - Number(isKnown(left)));
}
