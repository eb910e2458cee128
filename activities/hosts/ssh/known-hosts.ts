import { createHash, createHmac } from 'node:crypto';
import { DEFAULT_SSH_PORT } from '../../../shared/study/hosts/kinds';

/** The keys that a machine may and may not show, each in base64. */
export interface KnownKeys {
  readonly trusted: readonly string[];
  readonly revoked: readonly string[];
}

/** Reads OpenSSH's known_hosts format, with hashed names and patterns. Certificate authorities are passed over. */
export function knownKeysOf(fileText: string, host: string, port: number): KnownKeys {
  const name = port === DEFAULT_SSH_PORT ? host.toLowerCase() : `[${host.toLowerCase()}]:${port}`;
  const entries = [...fileText.matchAll(/^[ \t]*(?:(@\S+)[ \t]+)?([^#@\s]\S*)[ \t]+\S+[ \t]+(\S+)/gm)];
  const keysMarked = (wanted?: string): string[] =>
    entries.filter(([, marker, names]) => marker === wanted && covers(names, name)).map((entry) => entry[3]);
  return { trusted: keysMarked(undefined), revoked: keysMarked('@revoked') };
}

function covers(names: string, name: string): boolean {
  if (names.startsWith('|1|')) {
    const [salt, hash] = names.slice(3).split('|');
    return createHmac('sha1', Buffer.from(salt, 'base64')).update(name).digest('base64') === hash;
  }
  const matching = names.split(',').filter((pattern) => wildcard(pattern.replace(/^!/, '')).test(name));
  return matching.length > 0 && !matching.some((pattern) => pattern.startsWith('!'));
}

export function wildcard(pattern: string): RegExp {
  const escaped = pattern.replace(/[^\w*?]/g, '\\$&');
  return new RegExp(`^${escaped.replaceAll('*', '.*').replaceAll('?', '.')}$`, 'i');
}

/** As `ssh-keygen -l` prints it. */
export function fingerprintOf(key: string): string {
  return `SHA256:${createHash('sha256').update(key, 'base64').digest('base64').replace(/=+$/, '')}`;
}
