import { PassThrough } from 'node:stream';
import type Docker from 'dockerode';
import { messageOf } from '../../../shared/errors';
import type { ResolvedHost } from '../../../shared/study/hosts/kinds';
import { BYTES_PER_MB } from '../counters';
import { HostLost, HostRefused, readShellFiles } from '../host';
import { isOwn, statusOf, type Tags, unlessNotFound } from '../provisioning';
import { type Channel, tailOf } from '../remote/session';

const CPU_PERIOD_MICROSECONDS = 100_000;
const IDLE = readShellFiles(__dirname, 'idle');
/** Failures to start that the study's own settings cause. The engine answers 500 for these too. */
const WRONG_SETTING = /executable file|no such file|unable to find user|memory limit|exec format/i;

/** A container that has the name but not our tags is not found. */
export async function findContainer(engine: Docker, tags: Tags): Promise<Docker.ContainerInspectInfo | undefined> {
  const found = await unlessNotFound(engine.getContainer(tags['sonde.host']).inspect());
  return isOwn(found?.Config.Labels, tags) ? found : undefined;
}

export async function ensureContainer(engine: Docker, spec: ResolvedHost<'docker'>, tags: Tags): Promise<void> {
  const found = await findContainer(engine, tags);
  if (found?.State.Running) return;
  try {
    const container = found ? engine.getContainer(found.Id) : await engine.createContainer(definitionOf(spec, tags));
    await container.start();
  } catch (error) {
    const status = statusOf(error) ?? 0;
    const isNameTaken = /already in use/.test(messageOf(error)) && !(await findContainer(engine, tags));
    if (status !== 400 && !isNameTaken && !(status > 400 && WRONG_SETTING.test(messageOf(error)))) throw error;
    throw new HostRefused(`A container of ${spec.image} cannot be started with sh: ${messageOf(error).trim()}`);
  }
}

function definitionOf(spec: ResolvedHost<'docker'>, tags: Tags): Docker.ContainerCreateOptions {
  const memoryBytes = spec.memory_mb && Math.round(spec.memory_mb * BYTES_PER_MB);
  return {
    name: tags['sonde.host'],
    Hostname: tags['sonde.host'],
    Image: spec.image,
    User: spec.user,
    Labels: tags,
    Entrypoint: ['sh', '-c', IDLE],
    Cmd: [],
    StopSignal: 'SIGTERM',
    Healthcheck: { Test: ['NONE'] },
    HostConfig: {
      NetworkMode: networkNameOf(tags),
      Binds: spec.volumes && [...spec.volumes],
      ...(memoryBytes && { Memory: memoryBytes, MemorySwap: memoryBytes }),
      ...(spec.cpus && {
        CpuPeriod: CPU_PERIOD_MICROSECONDS,
        CpuQuota: Math.round(spec.cpus * CPU_PERIOD_MICROSECONDS),
      }),
    },
  };
}

export async function runningContainer(engine: Docker, tags: Tags): Promise<{ id: string; address: string }> {
  const found = await findContainer(engine, tags);
  if (found?.State.Running)
    return { id: found.Id, address: found.NetworkSettings.Networks[networkNameOf(tags)].IPAddress };
  const fate = !found ? 'is gone' : found.State.OOMKilled ? 'ran out of memory' : 'has stopped';
  throw new HostLost(`The container ${tags['sonde.host']} ${fate}.`);
}

export async function openShell(engine: Docker, tags: Tags): Promise<Channel> {
  const { id } = await runningContainer(engine, tags);
  const exec = await engine
    .getContainer(id)
    .exec({ Cmd: ['sh'], AttachStdin: true, AttachStdout: true, AttachStderr: true });
  const socket = await exec.start({ hijack: true, stdin: true });
  const [output, errors] = [new PassThrough(), new PassThrough()];
  engine.modem.demuxStream(socket, output, errors);
  const stderr = tailOf(errors);
  const ended = new Promise<string>((resolve) => {
    for (const event of ['end', 'close']) socket.once(event, () => resolve(stderr() || 'its shell ended'));
  });
  // The input is ended first, since the engine would leave the shell running after a mere disconnection.
  return { input: socket, output, ended, close: () => socket.end(() => socket.destroy()) };
}

function networkNameOf(tags: Tags): string {
  return tags['sonde.deployment'];
}

/** The deployment's own network, so that parallel deployments can use the same ports and never meet. */
export async function ensureNetwork(engine: Docker, tags: Tags): Promise<void> {
  const name = networkNameOf(tags);
  const found = await unlessNotFound(engine.getNetwork(name).inspect());
  const { 'sonde.host': _, ...Labels } = tags;
  if (!found) await engine.createNetwork({ Name: name, Driver: 'bridge', CheckDuplicate: true, Labels });
  else if (!isOwn(found.Labels, tags))
    throw new HostRefused(`A network named ${name} exists, and is not this study's.`);
}

/** The deployment's last container takes the network with it. */
export async function removeNetworkIfUnused(engine: Docker, tags: Tags): Promise<void> {
  const network = engine.getNetwork(networkNameOf(tags));
  const found = await unlessNotFound(network.inspect());
  if (!isOwn(found?.Labels, tags)) return;
  const label = [`sonde.deployment=${tags['sonde.deployment']}`];
  const containers = await engine.listContainers({ all: true, filters: { label } });
  if (!containers.some(({ Labels }) => isOwn(Labels, tags))) await unlessNotFound(network.remove());
}
