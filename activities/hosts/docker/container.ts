import { PassThrough } from 'node:stream';
import type Docker from 'dockerode';
import { messageOf } from '../../../shared/errors';
import type { ResolvedHost } from '../../../shared/study/hosts/kinds';
import { BYTES_PER_MB } from '../counters';
import { HostLost, HostRefused } from '../errors';
import { isOwn, type Tags } from '../provisioning/tags';
import { type Channel, tailOf } from '../remote/channel';
import { statusOf, unlessMissing } from './engine';
import { networkNameOf } from './network';

const CPU_PERIOD_MICROSECONDS = 100_000;
/** The container's first process. Its `wait` also reaps the orphans that jobs leave. */
const IDLE = 'trap exit TERM; while :; do sleep 86400 & wait; done';
/** Failures to start that the study's own settings cause. The engine answers 500 for these too. */
const WRONG_SETTING = /executable file|no such file|unable to find user|memory limit|exec format/i;

/** Nothing, too, when the name belongs to a container that is not ours. */
export async function findContainer(engine: Docker, tags: Tags): Promise<Docker.ContainerInspectInfo | undefined> {
  const found = await unlessMissing(engine.getContainer(tags['sonde.host']).inspect());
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
  // Ending the input first lets the shell exit, which the engine does not see to.
  return { input: socket, output, ended, close: () => socket.end(() => socket.destroy()) };
}
