import { readdirSync } from 'node:fs';
import { userInfo } from 'node:os';
import { basename, dirname, resolve } from 'node:path';
import SSHConfig, { type Line } from 'ssh-config';
import { messageOf } from '../../../shared/errors';
import type { Machine } from '../../../shared/study/hosts/kinds';
import { textIfPresent, tolerating } from '../../files/disk';
import { type Environment, HostRefused } from '../host';
import { wildcard } from './known-hosts';

/** As in OpenSSH. */
const MOST_NESTED_INCLUDES = 16;

/** What ~/.ssh/config says of one machine. Paths are as it gives them, with their tokens. */
export interface MachineConfig {
  readonly hostName: string;
  readonly user?: string;
  readonly port?: number;
  readonly identityFiles: readonly string[];
  readonly userKnownHosts: readonly string[];
  readonly globalKnownHosts: readonly string[];
  readonly hostKeyAlias?: string;
  /** The jump hosts, the nearest to the worker first. */
  readonly jumps: readonly string[];
  readonly hasProxyCommand: boolean;
}

export function configOf({ host, user }: Machine, { HOME }: Environment): MachineConfig {
  const found = HOME ? compute(HOME, { Host: host, User: user }) : {};
  const all = (key: string): string[] => [found[key] ?? []].flat().filter((value) => value !== 'none');
  const [[hostName = '%h'], [port]] = [all('hostname'), all('port')];
  if (port !== undefined && !/^\d+$/.test(port))
    throw new HostRefused(`~/.ssh/config gives ${host} the port "${port}".`);
  return {
    hostName: hostName.replaceAll('%h', host),
    user: all('user')[0],
    port: port === undefined ? undefined : Number(port),
    identityFiles: all('identityfile'),
    userKnownHosts: all('userknownhostsfile'),
    globalKnownHosts: found.globalknownhostsfile ? all('globalknownhostsfile') : ['/etc/ssh/ssh_known_hosts'],
    hostKeyAlias: all('hostkeyalias')[0],
    jumps: all('proxyjump').flatMap((hops) => hops.replaceAll('ssh://', '').split(',')),
    hasProxyCommand: all('proxycommand').length > 0,
  };
}

/** Fills in the tokens of ssh_config(5) that paths commonly hold. */
export function expandTokens(path: string, alias: string, { host, port, user }: Required<Machine>): string {
  const values: Record<string, () => string> = {
    d: () => '~',
    h: () => host,
    n: () => alias,
    p: () => String(port),
    r: () => user,
    u: () => userInfo().username,
    '%': () => '%',
  };
  return path.replace(/%(.)/g, (token, letter) => values[letter]?.() ?? token);
}

function compute(home: string, wanted: { Host: string; User?: string }): Record<string, string | string[] | undefined> {
  try {
    // `Match exec` would block the worker for as long as its command ran.
    const options = { ignoreCase: true, matchExec: false };
    const applies = (header: string): boolean =>
      'applies' in SSHConfig.parse(`${header}\nApplies yes`).compute(wanted, options);
    return SSHConfig.parse(withIncludes(`${home}/.ssh/config`, home, applies, 0)).compute(wanted, options);
  } catch (error) {
    throw new HostRefused(`The worker's ~/.ssh/config cannot be read: ${messageOf(error)}`);
  }
}

/** The library does not follow Include. After an included file, the section that held the Include goes on. */
function withIncludes(file: string, home: string, applies: (header: string) => boolean, depth: number): string {
  if (depth > MOST_NESTED_INCLUDES) throw new Error(`${file} includes itself.`);
  let header = 'Match all';
  const lines = (tolerating(['EISDIR', 'ENOTDIR', 'EACCES'], () => textIfPresent(file)) ?? '').split(/\r?\n/);
  const expanded = lines.map((line) => {
    if (/^\s*(host|match)[\s=]/i.test(line)) header = line;
    if (!/^\s*include[\s=]/i.test(line)) return line;
    if (!applies(header)) return '';
    const files = valuesOf(SSHConfig.parse(line)[0]).flatMap((pattern) =>
      filesMatching(
        resolve(
          home,
          '.ssh',
          pattern.replace(/^~(?=\/)/, () => home),
        ),
      ),
    );
    return files.map((included) => `${withIncludes(included, home, applies, depth + 1)}\n${header}`).join('\n');
  });
  return expanded.join('\n');
}

function valuesOf(line: Line): string[] {
  if (!('value' in line)) return [];
  return typeof line.value === 'string' ? [line.value] : line.value.map(({ val }) => val);
}

function filesMatching(pattern: string): string[] {
  if (!/[*?]/.test(pattern)) return [pattern];
  return filesMatching(dirname(pattern)).flatMap((folder) =>
    (tolerating(['ENOENT', 'ENOTDIR'], () => readdirSync(folder)) ?? [])
      .filter((name) => !name.startsWith('.') && wildcard(basename(pattern)).test(name))
      .sort()
      .map((name) => resolve(folder, name)),
  );
}
