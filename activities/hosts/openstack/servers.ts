import { messageOf } from '../../../shared/errors';
import { HostLost, HostRefused } from '../host';
import { pollCloud } from '../poll';
import { isOwn, type Tags, unlessNotFound } from '../provisioning';
import { LoginRefused, tryLogin } from '../ssh/connect';
import type { Login } from '../ssh/login';
import type { Api } from './api';

const BUILD_TIMEOUT_MS = 30 * 60_000;
const DELETE_TIMEOUT_MS = 5 * 60_000;
const MOST_DELETES = 4;
const DELETED = ['DELETED', 'SOFT_DELETED'];
const DOWN = [...DELETED, 'ERROR', 'SHUTOFF', 'SHELVED', 'SHELVED_OFFLOADED'];
/** Booting may take this many times as long as a running server may be out of reach. */
const BOOT_ALLOWANCE = 10;

interface Address {
  readonly addr: string;
  readonly version: number;
  readonly 'OS-EXT-IPS:type'?: 'fixed' | 'floating';
}

export interface NovaServer {
  readonly id: string;
  readonly name: string;
  readonly status: string;
  readonly 'OS-EXT-STS:task_state'?: string | null;
  readonly metadata?: Partial<Tags>;
  readonly addresses?: Readonly<Record<string, readonly Address[]>>;
  readonly fault?: { readonly message: string };
}

/** Nova takes `name` for a regular expression, and lets many servers have the same one. */
export async function ownServers(api: Api, tags: Tags): Promise<NovaServer[]> {
  const name = tags['sonde.host'];
  const found = await api.list<NovaServer>('compute', '/servers/detail', 'servers', { params: { name } });
  return found.filter(
    (server) => server.name === name && isOwn(server.metadata, tags) && !DELETED.includes(server.status),
  );
}

/** Throws HostLost when the server will not run again by itself. */
export async function liveServer(api: Api, id: string): Promise<NovaServer> {
  const server = await serverWithId(api, id);
  if (!server) throw new HostLost(`The server ${id} is gone.`);
  if (!DOWN.includes(server.status)) return server;
  throw new HostLost(
    `The server ${server.name} is in ${server.status}${server.fault ? `: ${server.fault.message}` : '.'}`,
  );
}

export async function awaitActive(api: Api, id: string, signal: AbortSignal): Promise<NovaServer> {
  const ifActive = async (): Promise<NovaServer | undefined> => {
    const server = await liveServer(api, id);
    return server.status === 'ACTIVE' && addressesOf(server).fixed !== undefined ? server : undefined;
  };
  const active = await pollCloud(ifActive, BUILD_TIMEOUT_MS, signal);
  if (active) return active;
  throw new HostLost(`The server ${id} was not active with an address after ${BUILD_TIMEOUT_MS / 60_000} minutes.`);
}

/**
 * Returns once it is gone, and with that its share of the quota is free. Nova accepts a delete at once. If the delete
 * then fails, the server is left in ERROR with no task, and nothing tries again.
 */
export async function deleteServer(api: Api, id: string): Promise<void> {
  const sendDelete = (): Promise<unknown> =>
    unlessNotFound(api.request('compute', `/servers/${id}`, { method: 'DELETE' }));
  let deletes = 1;
  const isGone = async (): Promise<boolean> => {
    const server = await serverWithId(api, id);
    if (!server || DELETED.includes(server.status)) return true;
    if (server['OS-EXT-STS:task_state'] !== null) return false;
    if (deletes++ === MOST_DELETES) {
      throw new Error(
        `OpenStack failed ${MOST_DELETES} times to delete the server ${id}: ${server.fault?.message ?? server.status}`,
      );
    }
    await sendDelete();
    return false;
  };
  await sendDelete();
  if (!(await pollCloud(isGone, DELETE_TIMEOUT_MS))) throw new Error(`The server ${id} has not been deleted yet.`);
}

/** It prefers IPv4 addresses. */
export function addressesOf(server: NovaServer): { fixed?: string; floating?: string } {
  const all = Object.values(server.addresses ?? {})
    .flat()
    .sort((left, right) => left.version - right.version);
  const isFloating = (address: Address): boolean => address['OS-EXT-IPS:type'] === 'floating';
  return { fixed: all.find((address) => !isFloating(address))?.addr, floating: all.find(isFloating)?.addr };
}

async function serverWithId(api: Api, id: string): Promise<NovaServer | undefined> {
  return (await unlessNotFound(api.request<{ server: NovaServer }>('compute', `/servers/${id}`)))?.server;
}

/**
 * Waits for a new server to let us in, and returns the host key that it showed.
 * It may answer before it has been given its key, so a refusal counts only once it has lasted `lostAfterMs`.
 */
export async function awaitFirstLogin(
  login: Login,
  checkAlive: () => Promise<unknown>,
  lostAfterMs: number,
  signal: AbortSignal,
): Promise<string> {
  let refusedAtMs: number | undefined;
  let problem = '';
  const logIn = async (): Promise<string | undefined> => {
    try {
      return await tryLogin({ ...login, trustsAnyKey: true });
    } catch (error) {
      if (error instanceof LoginRefused) refusedAtMs ??= Date.now();
      const isEarly = error instanceof LoginRefused && Date.now() < (refusedAtMs ?? 0) + lostAfterMs;
      if (error instanceof HostRefused && !isEarly) throw error;
      problem = messageOf(error);
      await checkAlive();
      return undefined;
    }
  };
  const hostKey = await pollCloud(logIn, BOOT_ALLOWANCE * lostAfterMs, signal);
  if (hostKey) return hostKey;
  throw new HostRefused(
    `The new server at ${login.host} never answered over SSH (${problem}). Check security_groups, or give a jump host.`,
  );
}
