import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import Docker from 'dockerode';
import { startSandbox } from '../../sandbox/sandbox';

export const IMAGE = 'localhost/busybox:test';
export const NODE_IMAGE = 'localhost/node:test';
/** On the network of Docker's own engine; see sandbox/registry.js. */
export const REGISTRY = '127.0.0.1:5000';
export const REGISTRY_LOGIN = { username: 'reader', password: 'let-me-pull' };

/** The real `docker` or `podman`, in a sandbox that ends with the test file. */
export async function startEngine(name) {
  const { folder } = await startSandbox(name);
  const socketPath = join(folder, 'socket');
  const engine = new Docker({ socketPath, host: undefined, protocol: 'http' });
  return {
    engine,
    socketPath,
    endpoint: `unix://${socketPath}`,
    async addImage(repo, programs = []) {
      await once((await engine.importImage(archiveOf(join(folder, 'image'), programs), { repo })).resume(), 'end');
    },
    /** The names of all containers, and of all networks but the engine's own. */
    async resources() {
      const containers = (await engine.listContainers({ all: true })).map(({ Names }) => Names[0].slice(1));
      const networks = (await engine.listNetworks()).map(({ Name }) => Name);
      return [...containers, ...networks.filter((name) => !['podman', 'bridge', 'host', 'none'].includes(name))].sort();
    },
  };
}

/** A root file system of this machine's busybox, and of `programs` with their libraries. */
function archiveOf(root, programs = []) {
  const copy = (from, to) => {
    fs.mkdirSync(dirname(join(root, to)), { recursive: true });
    fs.copyFileSync(from, join(root, to));
  };
  copy('/bin/busybox', 'bin/busybox');
  const applets = String(execFileSync('/bin/busybox', ['--list'])).match(/\S+/g);
  for (const applet of applets.filter((applet) => applet !== 'busybox'))
    fs.symlinkSync('busybox', join(root, 'bin', applet));
  for (const program of programs) {
    copy(program, `bin/${program.split('/').pop()}`);
    for (const library of String(execFileSync('ldd', [program])).match(/\/\S+/g)) copy(library, library);
  }
  fs.mkdirSync(join(root, 'tmp'));
  fs.chmodSync(join(root, 'tmp'), 0o1777);
  const archive = execFileSync('tar', ['-C', root, '-c', '.'], { maxBuffer: 2 ** 30 });
  fs.rmSync(root, { recursive: true });
  return archive;
}
