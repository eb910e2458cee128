import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import Docker from 'dockerode';
import { messageOf } from '../../../shared/errors';
import type { ResolvedHost } from '../../../shared/study/hosts/kinds';
import { type Environment, HostRefused } from '../host';
import { secretValue, statusOf, unlessNotFound } from '../provisioning';

const USUAL_ENDPOINT = 'unix:///var/run/docker.sock';
/** The library puts the name into a URL as it is. */
const IMAGE_NAME = /^\w[\w.:@-]*(\/\w[\w.:@-]*)*$/;
/** The engine answers 500 for most failures of a pull, so only the words tell which may pass. */
const PASSING_FAILURE =
  /toomanyrequests|too many requests|unexpected EOF|connection reset|bad gateway|service unavailable/i;

type Spec = ResolvedHost<'docker'>;

export function endpointOf(spec: Spec, environment: Environment): string {
  return spec.endpoint ?? (environment.DOCKER_HOST || USUAL_ENDPOINT);
}

/** Every option is given, since the library would fill a missing one from this process's own environment. */
export function engineAt(endpoint: string, { DOCKER_CERT_PATH, DOCKER_TLS_VERIFY }: Environment): Docker {
  const unset = { host: undefined, port: undefined, ca: undefined, cert: undefined, key: undefined };
  if (endpoint.startsWith('unix://')) {
    return new Docker({ ...unset, protocol: 'http', socketPath: endpoint.slice('unix://'.length) });
  }
  if (!endpoint.startsWith('tcp://') || !URL.canParse(endpoint)) {
    throw new HostRefused(`The Docker engine's address must be unix:///PATH or tcp://HOST:PORT, not "${endpoint}".`);
  }
  const { hostname: host, port } = new URL(endpoint);
  if (!DOCKER_CERT_PATH && !DOCKER_TLS_VERIFY)
    return new Docker({ ...unset, protocol: 'http', host, port: port || 2375 });
  const [ca, cert, key] = DOCKER_CERT_PATH ? certificatesIn(DOCKER_CERT_PATH) : [];
  return new Docker({ protocol: 'https', host, port: port || 2376, ca, cert, key });
}

function certificatesIn(folder: string): Buffer[] {
  try {
    return ['ca.pem', 'cert.pem', 'key.pem'].map((name) => readFileSync(join(folder, name)));
  } catch (error) {
    throw new HostRefused(`DOCKER_CERT_PATH must hold ca.pem, cert.pem and key.pem: ${messageOf(error)}`);
  }
}

interface EngineInfo {
  readonly NCPU: number;
  readonly MemoryLimit: boolean;
  readonly CpuCfsQuota: boolean;
}

/** An engine that has answered before is more likely restarting than wrongly named. */
export async function infoOf(engine: Docker, endpoint: string, hasAnswered: boolean): Promise<EngineInfo> {
  try {
    return await engine.info();
  } catch (error) {
    if (hasAnswered || statusOf(error) !== undefined) throw error;
    throw new HostRefused(`No Docker engine answers at ${endpoint} (${messageOf(error)}). Start it, or set endpoint.`);
  }
}

/** An engine that lacks a limit only warns, and the study would go on to measure a setting that does nothing. */
export function checkLimits({ cpus, memory_mb }: Spec, info: EngineInfo): void {
  if (cpus !== undefined && cpus > info.NCPU) {
    throw new HostRefused(`A container asks for ${cpus} cpus, but the Docker engine's machine has ${info.NCPU}.`);
  }
  if ((cpus !== undefined && !info.CpuCfsQuota) || (memory_mb !== undefined && !info.MemoryLimit)) {
    throw new HostRefused(`The Docker engine cannot enforce cpus and memory_mb; it needs control groups.`);
  }
}

/** Pulls the image unless the engine has it. */
export async function ensureImage(
  engine: Docker,
  { image, registry }: ResolvedHost<'docker'>,
  environment: Environment,
  abortSignal: AbortSignal,
): Promise<void> {
  if (!IMAGE_NAME.test(image)) throw new HostRefused(`"${image}" is not the name of an image.`);
  const authconfig = registry && { username: registry.username, password: secretValue(registry.password, environment) };
  const failure = await pullIfMissing(engine, image, { authconfig, abortSignal }).catch((error) => {
    if (statusOf(error) === undefined) throw error;
    return messageOf(error);
  });
  if (failure === undefined) return;
  const message = `The Docker engine lacks the image ${image} and cannot pull it: ${failure.trim()}`;
  throw PASSING_FAILURE.test(failure) ? new Error(message) : new HostRefused(message);
}

/** A failure after the pull has begun comes as a line of its progress. */
async function pullIfMissing(engine: Docker, image: string, options: object): Promise<string | undefined> {
  if (await unlessNotFound(engine.getImage(image).inspect())) return undefined;
  for await (const line of createInterface({ input: await engine.pull(image, options) })) {
    const { error }: { error?: string } = JSON.parse(line || '{}');
    if (error) return error;
  }
  return undefined;
}
