import pRetry from 'p-retry';
import { HostRefused, type Waiting } from '../host';
import { pollCloud } from '../poll';
import type { HostRecord, Tags } from '../provisioning';
import type { Api } from './api';
import { ApiError } from './http';
import { type NovaServer, ownServers } from './servers';

/** How often a server is ordered again after an order whose reply was lost. */
const REORDERS = 2;

/** How far the making of a server has come. */
export interface OrderedServer {
  readonly orderedAtMs: number;
  readonly serverId?: string;
  readonly access?: { readonly address: string; readonly sshAddress: string; readonly hostKey: string };
}

export interface ServerOrder {
  readonly api: Api;
  readonly tags: Tags;
  readonly record: HostRecord<OrderedServer>;
  /** How long a server whose order got no reply may take to show in the list. */
  readonly listingDelayMs: number;
}

/** All the servers that earlier orders made, those whose reply was lost included. */
export async function serversOrdered(
  { api, tags, record, listingDelayMs }: ServerOrder,
  signal?: AbortSignal,
): Promise<NovaServer[]> {
  const progress = await record.read();
  if (!progress) return [];
  const waitMs = progress.serverId ? 0 : progress.orderedAtMs + listingDelayMs - Date.now();
  const look = (): Promise<NovaServer[] | false> => ownServers(api, tags).then((found) => found.length > 0 && found);
  return (await pollCloud(look, waitMs, signal)) || [];
}

/** Nova has no idempotent create, so every order is preceded by a search for the last one's server. */
export function orderServer(order: ServerOrder, choices: object, waiting: Waiting): Promise<void> {
  const findOrOrder = async (): Promise<void> => {
    const [earlier] = await serversOrdered(order, waiting.signal);
    if (earlier) await order.record.write({ orderedAtMs: Date.now(), serverId: earlier.id });
    else await orderWithinQuota(order, choices, waiting);
  };
  return pRetry(findOrOrder, {
    retries: REORDERS,
    minTimeout: 0,
    shouldRetry: ({ error }) => error instanceof ApiError && error.isInDoubt,
  });
}

/** A full quota is worth waiting out only while other deployments hold some of it. */
async function orderWithinQuota(order: ServerOrder, choices: object, { signal, onWait }: Waiting): Promise<void> {
  let mayBeFreed = true;
  const tryOrder = async (): Promise<boolean> => {
    try {
      const serverId = await sendOrder(order, choices, signal);
      await order.record.write({ orderedAtMs: Date.now(), serverId });
      return true;
    } catch (error) {
      if (!(error instanceof ApiError) || error.isInDoubt || error.statusCode === 429) throw error;
      const isQuota =
        error.statusCode === 413 || (error.statusCode === 403 && /quota|maximum number/i.test(error.message));
      if (!isQuota || !mayBeFreed) throw new HostRefused(`OpenStack refused to create a server: ${error.message}`);
      // Even with no others now, it tries once more: the last may have gone a moment ago.
      mayBeFreed = await hasOtherDeployments(order);
      if (mayBeFreed) onWait?.('room in its OpenStack quota');
      return false;
    }
  };
  await pollCloud(tryOrder, Number.POSITIVE_INFINITY, signal);
}

async function sendOrder({ api, tags, record }: ServerOrder, choices: object, signal: AbortSignal): Promise<string> {
  signal.throwIfAborted();
  await record.write({ orderedAtMs: Date.now() });
  const data = { server: { ...choices, name: tags['sonde.host'], metadata: tags } };
  try {
    const options = { method: 'POST', data, isOnceOnly: true, signal };
    return (await api.request<{ server: { id: string } }>('compute', '/servers', options)).server.id;
  } catch (error) {
    const isTurnedAway = error instanceof ApiError && !error.isInDoubt;
    await (isTurnedAway ? record.remove() : record.write({ orderedAtMs: Date.now() }));
    throw error;
  }
}

async function hasOtherDeployments({ api, tags }: ServerOrder): Promise<boolean> {
  const servers = await api.list<NovaServer>('compute', '/servers/detail', 'servers');
  return servers.some(
    ({ metadata = {} }) =>
      metadata['sonde.store'] === tags['sonde.store'] &&
      metadata['sonde.deployment'] !== tags['sonde.deployment'] &&
      Date.parse(metadata['sonde.expires'] ?? '') > Date.now(),
  );
}
