import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { anyFreePort } from '../../../../workers/server/ports';
import { temporaryFolder } from '../../../support/folders';

/** Returns the private key's path. */
export function makeKey(type = 'ed25519', passphrase = '') {
  const path = join(temporaryFolder(), 'key');
  execFileSync('ssh-keygen', ['-q', '-t', type, '-N', passphrase, '-C', '', '-f', path]);
  return path;
}

export const publicKeyOf = (path) => readFileSync(`${path}.pub`, 'utf8').trim();

export async function listen(server, address = '127.0.0.1', port = 0) {
  await once(server.listen(port, address), 'listening');
  return server.address().port;
}

/**
 * A real sshd on loopback, for the user who runs the tests. It reads nothing from that user's home.
 * With `isOwnMachine` it has processes of its own, which all end when it is stopped.
 */
export async function startSshd({
  addresses = ['127.0.0.1'],
  port = 0,
  keys = [makeKey()],
  isOwnMachine = false,
  moreSettings = [],
} = {}) {
  const home = temporaryFolder({ authorized_keys: keys.map(publicKeyOf).join('\n') });
  const hostKeys = { ed25519: makeKey(), ecdsa: makeKey('ecdsa') };
  port ||= await anyFreePort();
  const settings = [
    ...addresses.map((address) => `ListenAddress ${address}:${port}`),
    ...Object.values(hostKeys).map((path) => `HostKey "${path}"`),
    `AuthorizedKeysFile "${home}/authorized_keys"`,
    `SetEnv "HOME=${home}" "PATH=${dirname(process.execPath)}:/usr/bin:/bin"`,
    ...moreSettings,
    'PidFile none\nStrictModes no\nPermitUserRC no\nPasswordAuthentication no\nKbdInteractiveAuthentication no',
  ];
  writeFileSync(join(home, 'sshd_config'), settings.join('\n'));
  mkdirSync('/run/sshd', { recursive: true });
  const machine = isOwnMachine ? ['unshare', '--pid', '--mount-proc', '--fork', '--kill-child'] : [];
  const [program, ...args] = [...machine, '/usr/sbin/sshd', '-D', '-e', '-f', join(home, 'sshd_config')];
  const child = spawn(program, args, { stdio: ['ignore', 'ignore', 'pipe'] });
  let log = '';
  await new Promise((resolve, reject) => {
    child.once('error', reject).once('exit', () => reject(new Error(log)));
    child.stderr.on('data', (text) => {
      log += text;
      if (log.split('Server listening').length > addresses.length) resolve(undefined);
    });
  });
  const knownHosts = join(home, 'known_hosts');
  writeFileSync(knownHosts, `[127.0.0.*]:* ${publicKeyOf(hostKeys.ed25519)}\n`);
  return {
    port,
    home,
    hostKeys,
    log: () => log,
    /** An `ssh` host of a study file, with a machine for each address. */
    host: {
      kind: 'ssh',
      machines: addresses.map((address) => `${address}:${port}`),
      key_file: keys[0],
      known_hosts: knownHosts,
      folder: temporaryFolder(),
    },
    async stop() {
      if (child.kill('SIGKILL')) await once(child, 'exit');
      child.stderr.destroy();
    },
  };
}

/** A stretch of network before a loopback port, which can go down and come back. */
export async function startLink(targetPort) {
  const sockets = new Set();
  let isUp = true;
  const server = createServer({ noDelay: true }, (near) => {
    if (!isUp) return near.destroy();
    const far = connect({ port: targetPort, host: '127.0.0.1', noDelay: true });
    for (const socket of [near, far]) sockets.add(socket.on('error', () => {}));
    return near.pipe(far).pipe(near);
  });
  const down = () => {
    isUp = false;
    for (const socket of sockets) socket.destroy();
  };
  return {
    port: await listen(server),
    down,
    up() {
      isUp = true;
    },
    stop() {
      down();
      server.close();
    },
  };
}
