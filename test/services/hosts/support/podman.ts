import { execFileSync, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import Docker from 'dockerode';
import { eventually } from '../../../support/eventually';

export const IMAGE = 'localhost/busybox:test';
export const NODE_IMAGE = 'localhost/node:test';
/** Inside the engine's network namespace. */
export const REGISTRY = '127.0.0.1:5000';
export const REGISTRY_LOGIN = { username: 'reader', password: 'let-me-pull' };
/** The registry's only image. httpd takes the manifest's media type from the end of the tag. */
export const PUBLISHED_IMAGE = `${REGISTRY}/published:1.manifest`;

const MANIFEST_TYPE = 'application/vnd.oci.image.manifest.v1+json';

const SERVE = `
  for private in /run /dev/shm /var/lib /var/tmp; do mount -t tmpfs none $private; done
  ip link set lo up
  busybox httpd -p ${REGISTRY} -h "$1/registry" -c "$1/httpd.conf"
  podman --storage-driver overlay --root /var/lib/storage --runroot /run/storage --tmpdir /run/libpod --network-config-dir "$1/networks" \\
    --runtime runc --cgroup-manager cgroupfs --events-backend file system service --time 0 "unix://$1/socket" &
  wait`;

/** Real podman behind the Docker API, with its own network, mounts and processes. Stopping it ends all it started. */
export async function startPodman() {
  // A socket's path must be short.
  const folder = fs.mkdtempSync(join(tmpdir(), 'sonde-podman-'));
  publish(join(folder, 'registry/v2/published'), archiveOf(join(folder, 'image')));
  fs.writeFileSync(join(folder, 'registry/v2/index.html'), '{}');
  const { username, password } = REGISTRY_LOGIN;
  fs.writeFileSync(join(folder, 'httpd.conf'), `/v2:${username}:${password}\n.manifest:${MANIFEST_TYPE}\n`);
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
    // Podman leaves a file named "oom" in its working directory.
    cwd: folder,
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
    async addImage(repo, programs = []) {
      await once((await engine.importImage(archiveOf(join(folder, 'image'), programs), { repo })).resume(), 'end');
    },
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

/** Lays an image out as files at the addresses that the registry API gives it. */
function publish(repository, layer) {
  for (const part of ['blobs', 'manifests']) fs.mkdirSync(join(repository, part), { recursive: true });
  const addBlob = (kind, content) => {
    const digest = `sha256:${createHash('sha256').update(content).digest('hex')}`;
    fs.writeFileSync(join(repository, 'blobs', digest), content);
    return { mediaType: `application/vnd.oci.image.${kind}`, digest, size: content.length };
  };
  const layers = [addBlob('layer.v1.tar', layer)];
  const rootfs = { type: 'layers', diff_ids: [layers[0].digest] };
  const architecture = process.arch === 'x64' ? 'amd64' : process.arch;
  const config = addBlob(
    'config.v1+json',
    JSON.stringify({ os: 'linux', architecture, rootfs, config: { Entrypoint: ['false'] } }),
  );
  const manifest = { schemaVersion: 2, mediaType: MANIFEST_TYPE, config, layers };
  fs.writeFileSync(join(repository, 'manifests/1.manifest'), JSON.stringify(manifest));
}
