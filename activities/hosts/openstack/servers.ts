import { HostLost } from '../errors';
import { isOwn, type Tags } from '../provisioning/tags';
import type { Api } from './api';
import { ApiError } from './http';
import { pollFor } from './poll';

const BUILD_TIMEOUT_MS = 30 * 60_000;
const DELETE_TIMEOUT_MS = 5 * 60_000;
const DELETED = ['DELETED', 'SOFT_DELETED'];
const DOWN = [...DELETED, 'ERROR', 'SHUTOFF', 'SHELVED', 'SHELVED_OFFLOADED'];

interface Address {
  readonly addr: string;
  readonly version: number;
  readonly 'OS-EXT-IPS:type'?: 'fixed' | 'floating';
}

export interface Server {
  readonly id: string;
  readonly name: string;
  readonly status: string;
  readonly metadata?: Partial<Tags>;
  readonly addresses?: Readonly<Record<string, readonly Address[]>>;
  readonly fault?: { readonly message: string };
}

/** Nova takes `name` for a regular expression, and lets many servers have the same one. */
export async function ownServers(api: Api, tags: Tags): Promise<Server[]> {
  const name = tags['sonde.host'];
  const found = await api.list<Server>('compute', '/servers/detail', 'servers', { params: { name } });
  return found.filter(
    (server) => server.name === name && isOwn(server.metadata, tags) && !DELETED.includes(server.status),
  );
}

/** Throws HostLost when the server will not run again by itself. */
export async function liveServer(api: Api, id: string): Promise<Server> {
  const server = await serverWithId(api, id);
  if (!server) throw new HostLost(`The server ${id} is gone.`);
  if (!DOWN.includes(server.status)) return server;
  throw new HostLost(
    `The server ${server.name} is in ${server.status}${server.fault ? `: ${server.fault.message}` : '.'}`,
  );
}

export async function awaitActive(api: Api, id: string, signal: AbortSignal): Promise<Server> {
  const active = await pollFor(BUILD_TIMEOUT_MS, signal, async () => {
    const server = await liveServer(api, id);
    return server.status === 'ACTIVE' && addressesOf(server).fixed !== undefined ? server : undefined;
  });
  if (active) return active;
  throw new HostLost(`The server ${id} was not active with an address after ${BUILD_TIMEOUT_MS / 60_000} minutes.`);
}

/** Returns once it is gone, and with that its share of the quota is free. */
export async function deleteServer(api: Api, id: string): Promise<void> {
  await unlessMissing(api.request('compute', `/servers/${id}`, { method: 'DELETE' }));
  const isGone = async (): Promise<boolean> => DELETED.includes((await serverWithId(api, id))?.status ?? 'DELETED');
  if (!(await pollFor(DELETE_TIMEOUT_MS, undefined, isGone)))
    throw new Error(`The server ${id} has not been deleted yet.`);
}

/** IPv4 where there is a choice. */
export function addressesOf(server: Server): { fixed?: string; floating?: string } {
  const all = Object.values(server.addresses ?? {})
    .flat()
    .sort((left, right) => left.version - right.version);
  const isFloating = (address: Address): boolean => address['OS-EXT-IPS:type'] === 'floating';
  return { fixed: all.find((address) => !isFloating(address))?.addr, floating: all.find(isFloating)?.addr };
}

async function serverWithId(api: Api, id: string): Promise<Server | undefined> {
  return (await unlessMissing(api.request<{ server: Server }>('compute', `/servers/${id}`)))?.server;
}

function unlessMissing<Body>(request: Promise<Body>): Promise<Body | undefined> {
  return request.catch((error) => {
    if (error instanceof ApiError && error.status === 404) return undefined;
    throw error;
  });
}
