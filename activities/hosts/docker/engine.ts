import { createInterface } from 'node:readline';
import Docker from 'dockerode';
import { messageOf } from '../../../shared/errors';
import type { ResolvedHost } from '../../../shared/study/hosts/kinds';
import { type Environment, HostRefused } from '../host';
import { secretValue, statusOf, unlessNotFound } from '../provisioning';
import { describeAddress, type EngineAddress, optionsFor } from './address';

/** The version of the API that Sonde is written for and tested against: that of Docker 20.10. */
const API_VERSION = '1.41';
/** The library puts the name into a URL as it is. */
const IMAGE_NAME = /^\w[\w.:@-]*(\/\w[\w.:@-]*)*$/;
/** The engine answers 500 for most failures of a pull, so only the words tell which may pass. */
const PASSING_FAILURES = [
  /toomanyrequests|too many requests|unexpected EOF|: EOF|connection reset|temporary failure/i,
  /timeout|timed out|deadline exceeded/i,
  /(status|code|registry|HTTP):? (408|429|5\d\d)\b|internal server error|bad gateway|service unavailable/i,
];

type Spec = ResolvedHost<'docker'>;

/** A client that speaks a version of the API which the engine has. */
export async function connectTo(address: EngineAddress, environment: Environment): Promise<Docker> {
  const options = optionsFor(address, environment);
  return new Docker({ ...options, version: `v${versionWithin(await new Docker(options).version())}` });
}

/** The engine's nearest version to ours. Docker 29, for one, has dropped ours. */
export function versionWithin(offered: { readonly MinAPIVersion?: string; readonly ApiVersion: string }): string {
  const versions = [offered.MinAPIVersion ?? '0', API_VERSION, offered.ApiVersion];
  return versions.sort(new Intl.Collator('en', { numeric: true }).compare)[1];
}

/** For an engine that has never answered, which is more likely wrongly named than restarting. */
export function refuseIfSilent(address: EngineAddress, error: unknown): never {
  if (error instanceof HostRefused || statusOf(error) !== undefined) throw error;
  throw new HostRefused(
    `No Docker engine answers at ${describeAddress(address)}: ${messageOf(error)}. Start it, or set endpoint.`,
  );
}

/** The engine's own words, without the status that the library puts before them. */
export function reasonOf(error: unknown): string {
  return messageOf(error)
    .replace(/^\(HTTP code \d+\) .*? - /, '')
    .trim();
}

interface EngineInfo {
  readonly NCPU: number;
  readonly MemoryLimit: boolean;
  readonly CpuCfsQuota: boolean;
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
    return reasonOf(error);
  });
  if (failure === undefined) return;
  const message = `The Docker engine lacks the image ${image} and cannot pull it: ${failure.trim()}`;
  throw mayPass(failure) ? new Error(message) : new HostRefused(message);
}

/** The registry's address and the image's name are left out, since they may hold any word. */
export function mayPass(failure: string): boolean {
  const words = failure.replace(/"https?:\S+"| for \S+/g, '');
  return PASSING_FAILURES.some((pattern) => pattern.test(words));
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
