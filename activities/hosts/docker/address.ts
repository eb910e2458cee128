import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { Agent } from 'node:https';
import { join } from 'node:path';
import type { DockerOptions } from 'dockerode';
import { z } from 'zod';
import { messageOf } from '../../../shared/errors';
import { textIfPresent } from '../../files/disk';
import { type Environment, HostRefused } from '../host';

const USUAL_ENDPOINT = 'unix:///var/run/docker.sock';
const CERTIFICATES = ['ca.pem', 'cert.pem', 'key.pem'];

const configSchema = z.object({ currentContext: z.string().optional() });
const contextSchema = z.object({
  Endpoints: z.object({ docker: z.object({ Host: z.string(), SkipTLSVerify: z.boolean().optional() }) }),
});

/** Where an engine is. */
export interface EngineAddress {
  readonly endpoint: string;
  /** The Docker context that gave the endpoint, and so also says how to use TLS. */
  readonly context?: { readonly name: string; readonly tlsFolder: string; readonly skipsVerify: boolean };
}

/** The study's endpoint, or else the engine that the `docker` command would use. */
export function addressOf(endpoint: string | undefined, environment: Environment): EngineAddress {
  const { DOCKER_HOST, DOCKER_CONTEXT, DOCKER_CONFIG, HOME } = environment;
  const given = endpoint ?? DOCKER_HOST;
  const folder = DOCKER_CONFIG || (HOME && join(HOME, '.docker'));
  if (given || !folder) return { endpoint: given || USUAL_ENDPOINT };
  const name = DOCKER_CONTEXT || readJson(join(folder, 'config.json'), configSchema)?.currentContext;
  if (!name || name === 'default') return { endpoint: USUAL_ENDPOINT };
  const id = createHash('sha256').update(name).digest('hex');
  const found = readJson(join(folder, 'contexts/meta', id, 'meta.json'), contextSchema)?.Endpoints.docker;
  if (!found) {
    throw new HostRefused(`${folder} has no Docker context "${name}". See "docker context ls", or set endpoint.`);
  }
  const tlsFolder = join(folder, 'contexts/tls', id, 'docker');
  return { endpoint: found.Host, context: { name, tlsFolder, skipsVerify: found.SkipTLSVerify ?? false } };
}

function readJson<Value>(file: string, schema: z.ZodType<Value>): Value | undefined {
  const text = textIfPresent(file)?.trim();
  try {
    return text ? schema.parse(JSON.parse(text)) : undefined;
  } catch {
    // The parser's own message would quote the file, which may hold a password.
    throw new HostRefused(`Docker's file ${file} is damaged. Mend it, or set endpoint.`);
  }
}

export function describeAddress({ endpoint, context }: EngineAddress): string {
  return context ? `${endpoint} (of the Docker context "${context.name}")` : endpoint;
}

/** Every option is given, since the library would fill a missing one from this process's own environment. */
export function optionsFor(address: EngineAddress, environment: Environment): DockerOptions {
  const { endpoint } = address;
  const unset = { host: undefined, port: undefined, ca: undefined, cert: undefined, key: undefined };
  if (endpoint.startsWith('unix://')) {
    return { ...unset, protocol: 'http', socketPath: endpoint.slice('unix://'.length) };
  }
  if (!endpoint.startsWith('tcp://') || !URL.canParse(endpoint)) {
    throw new HostRefused(
      `Sonde reaches a Docker engine at unix:///PATH or tcp://HOST:PORT, not at ${describeAddress(address)}. Set endpoint.`,
    );
  }
  const { hostname: host, port } = new URL(endpoint);
  const tls = tlsOf(address, environment);
  return { ...unset, ...tls, protocol: tls ? 'https' : 'http', host, port: port || (tls ? 2376 : 2375) };
}

function tlsOf({ context }: EngineAddress, { DOCKER_CERT_PATH, DOCKER_TLS_VERIFY }: Environment): object | undefined {
  if (context) {
    const { tlsFolder, skipsVerify } = context;
    if (!skipsVerify && !existsSync(tlsFolder)) return undefined;
    const [ca, cert, key] = CERTIFICATES.map((name) => textIfPresent(join(tlsFolder, name)));
    return { ca, cert, key, agent: new Agent({ rejectUnauthorized: !skipsVerify }) };
  }
  if (!DOCKER_CERT_PATH) return DOCKER_TLS_VERIFY ? {} : undefined;
  try {
    const [ca, cert, key] = CERTIFICATES.map((name) => readFileSync(join(DOCKER_CERT_PATH, name)));
    return { ca, cert, key };
  } catch (error) {
    throw new HostRefused(`DOCKER_CERT_PATH must hold ca.pem, cert.pem and key.pem: ${messageOf(error)}`);
  }
}
