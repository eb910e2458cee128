import { HostRefused } from '../errors';
import type { Note } from '../provisioning/note';
import type { Tags } from '../provisioning/tags';
import type { Api } from './api';
import { ApiError } from './http';
import { pollFor } from './poll';
import { ownServers, type Server } from './servers';

const MOST_LOST_ORDERS = 3;

/** How far the making of a server has come. */
export interface Progress {
  readonly orderedAtMs: number;
  readonly serverId?: string;
  readonly access?: { readonly address: string; readonly sshAddress: string; readonly hostKey: string };
}

export interface Order {
  readonly api: Api;
  readonly tags: Tags;
  readonly note: Note<Progress>;
  /** How long a server whose order got no reply may take to show in the list. */
  readonly settleMs: number;
}

/** All the servers that earlier orders made, those whose reply was lost included. */
export async function serversOrdered({ api, tags, note, settleMs }: Order, signal?: AbortSignal): Promise<Server[]> {
  const progress = await note.read();
  if (!progress) return [];
  const waitMs = progress.serverId ? 0 : progress.orderedAtMs + settleMs - Date.now();
  const found = await pollFor(waitMs, signal, async () => {
    const servers = await ownServers(api, tags);
    return servers.length > 0 ? servers : undefined;
  });
  return found ?? [];
}

/** Nova has no idempotent create, so every order is preceded by a search for the last one's server. */
export async function orderServer(order: Order, choices: object, signal: AbortSignal): Promise<void> {
  for (let orders = 1; ; orders++) {
    try {
      const [earlier] = await serversOrdered(order, signal);
      const serverId = earlier?.id ?? (await orderWithinQuota(order, choices, signal));
      return await order.note.write({ orderedAtMs: Date.now(), serverId });
    } catch (error) {
      if (!(error instanceof ApiError && error.isInDoubt) || orders === MOST_LOST_ORDERS) throw error;
    }
  }
}

/** A full quota is worth waiting out only while other deployments hold some of it. */
async function orderWithinQuota(order: Order, choices: object, signal: AbortSignal): Promise<string | undefined> {
  let mayBeFreed = true;
  return await pollFor(Number.POSITIVE_INFINITY, signal, async () => {
    try {
      return await sendOrder(order, choices, signal);
    } catch (error) {
      if (!(error instanceof ApiError) || error.isInDoubt || error.status === 429) throw error;
      const isQuota = error.status === 413 || (error.status === 403 && /quota|maximum number/i.test(error.message));
      if (!isQuota || !mayBeFreed) throw new HostRefused(`OpenStack refused to create a server: ${error.message}`);
      // Even with no others now, it tries once more: the last may have gone a moment ago.
      mayBeFreed = await hasOtherDeployments(order);
      return undefined;
    }
  });
}

async function sendOrder({ api, tags, note }: Order, choices: object, signal: AbortSignal): Promise<string> {
  signal.throwIfAborted();
  await note.write({ orderedAtMs: Date.now() });
  const data = { server: { ...choices, name: tags['sonde.host'], metadata: tags } };
  try {
    const options = { method: 'POST', data, isOnceOnly: true, signal };
    return (await api.request<{ server: { id: string } }>('compute', '/servers', options)).server.id;
  } catch (error) {
    const isTurnedAway = error instanceof ApiError && !error.isInDoubt;
    await (isTurnedAway ? note.remove() : note.write({ orderedAtMs: Date.now() }));
    throw error;
  }
}

async function hasOtherDeployments({ api, tags }: Order): Promise<boolean> {
  const servers = await api.list<Server>('compute', '/servers/detail', 'servers');
  return servers.some(
    ({ metadata = {} }) =>
      metadata['sonde.store'] === tags['sonde.store'] &&
      metadata['sonde.deployment'] !== tags['sonde.deployment'] &&
      Date.parse(metadata['sonde.expires'] ?? '') > Date.now(),
  );
}
