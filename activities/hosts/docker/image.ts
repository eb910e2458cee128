import { createInterface } from 'node:readline';
import type Docker from 'dockerode';
import { messageOf } from '../../../shared/errors';
import type { ResolvedHost } from '../../../shared/study/hosts/kinds';
import { HostRefused } from '../errors';
import type { Environment } from '../host';
import { secretValue } from '../provisioning/secret';
import { statusOf, unlessMissing } from './engine';

/** The library puts the name into a URL as it is. */
const IMAGE_NAME = /^\w[\w.:@-]*(\/\w[\w.:@-]*)*$/;
/** The engine answers 500 for most failures of a pull, so only the words tell which may pass. */
const PASSING_FAILURE =
  /toomanyrequests|too many requests|unexpected EOF|connection reset|bad gateway|service unavailable/i;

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
  if (await unlessMissing(engine.getImage(image).inspect())) return undefined;
  for await (const line of createInterface({ input: await engine.pull(image, options) })) {
    const { error }: { error?: string } = JSON.parse(line || '{}');
    if (error) return error;
  }
  return undefined;
}
