import { PassThrough } from 'node:stream';
import type Docker from 'dockerode';
import type { ResolvedHost } from '../../../shared/study/hosts/kinds';
import { BYTES_PER_MB } from '../counters';
import { HostInfeasible, HostLost, HostRefused, readShellFiles } from '../host';
import { isOwn, statusOf, type Tags, unlessNotFound } from '../provisioning';
import { type Channel, tailOf } from '../remote/session';
import { reasonOf } from './engine';
import { networkNameOf } from './network';

const CPU_PERIOD_MICROSECONDS = 100_000;
const IDLE = readShellFiles(__dirname, 'idle');
/** Failures to start that the study's own settings cause. The engine answers 500 for these too. */
const WRONG_SETTING = /no such file|not a directory|unable to find user|memory limit|exec format/i;
const NO_SHELL = /executable file/i;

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
    const reason = reasonOf(error);
    if (/OOM-killed/.test(reason)) throw new HostInfeasible(`The container ran out of memory as it started: ${reason}`);
    if (NO_SHELL.test(reason)) throw new HostRefused(`The image ${spec.image} has no sh to run steps with: ${reason}`);
    const isNameTaken = /already in use/.test(reason) && !(await findContainer(engine, tags));
    if (status !== 400 && !isNameTaken && !(status > 400 && WRONG_SETTING.test(reason))) throw error;
    throw new HostRefused(`The Docker engine refused a container of ${spec.image}: ${reason}`);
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
  if (found?.State.OOMKilled) throw new HostInfeasible(`The container ${tags['sonde.host']} ran out of memory.`);
  throw new HostLost(`The container ${tags['sonde.host']} ${found ? 'has stopped' : 'is gone'}.`);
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
