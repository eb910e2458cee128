import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import Docker from 'dockerode';
import { eventually } from '../../../hosts/contract';

export const IMAGE = 'localhost/busybox:test';
export const NODE_IMAGE = 'localhost/node:test';
/** Inside the engine's network namespace. It has no images. */
export const REGISTRY = '127.0.0.1:5000';

const SERVE = `
  for private in /run /dev/shm /var/lib; do mount -t tmpfs none $private; done
  ip link set lo up
  busybox httpd -p ${REGISTRY} -h "$1/registry"
  podman --storage-driver overlay --root /var/lib/storage --runroot /run/storage --tmpdir /run/libpod --network-config-dir "$1/networks" \\
    --runtime runc --cgroup-manager cgroupfs --events-backend file system service --time 0 "unix://$1/socket" &
  wait`;

/** Real podman behind the Docker API, with its own network, mounts and processes. Stopping it ends all it started. */
export async function startPodman() {
  // A socket's path must be short.
  const folder = fs.mkdtempSync(join(tmpdir(), 'sonde-podman-'));
  fs.mkdirSync(join(folder, 'registry/v2'), { recursive: true });
  fs.writeFileSync(join(folder, 'registry/v2/index.html'), '{}');
  fs.writeFileSync(join(folder, 'registries.conf'), `[[registry]]\nlocation = "${REGISTRY}"\ninsecure = true\n`);
  // Podman's own defaults may be above what this machine allows.
  fs.writeFileSync(
    join(folder, 'containers.conf'),
    '[containers]\ndefault_ulimits = ["nofile=1024:1024", "nproc=4096:4096"]\n',
  );
  const env = {
    PATH: '/usr/sbin:/usr/bin:/sbin:/bin',
    HOME: folder,
    CONTAINERS_CONF: join(folder, 'containers.conf'),
    CONTAINERS_REGISTRIES_CONF: join(folder, 'registries.conf'),
  };
  const namespaces = ['--net', '--mount', '--pid', '--mount-proc', '--fork', '--kill-child'];
  const child = spawn('unshare', [...namespaces, 'sh', '-ec', SERVE, 'sh', folder], {
    env,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  let log = '';
  child.stderr.on('data', (text) => {
    log += text;
  });
  await eventually(() => fs.existsSync(join(folder, 'socket')) || child.exitCode !== null);
  if (child.exitCode !== null) throw new Error(`podman did not start; these tests need root.\n${log}`);
  const engine = new Docker({ socketPath: join(folder, 'socket'), host: undefined, protocol: 'http' });
  return {
    engine,
    endpoint: `unix://${folder}/socket`,
    addImage: (name, programs = []) => importImage(engine, join(folder, 'image'), name, programs),
    /** The names of all containers, and of all networks but podman's own. */
    async resources() {
      const containers = (await engine.listContainers({ all: true })).map(({ Names }) => Names[0].slice(1));
      const networks = (await engine.listNetworks()).map(({ Name }) => Name);
      return [...containers, ...networks.filter((name) => !['podman', 'bridge'].includes(name))].sort();
    },
    async stop() {
      for (const { Id } of await engine.listContainers({ all: true }))
        await engine.getContainer(Id).remove({ force: true });
      child.kill('SIGKILL');
      await once(child, 'close');
      fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

/** An image of this machine's busybox, and of `programs` with their libraries. */
async function importImage(engine, root, name, programs) {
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
  const [repo, tag] = name.split(':');
  await once((await engine.importImage(archive, { repo: `${repo}:${tag}` })).resume(), 'end');
  fs.rmSync(root, { recursive: true });
}
