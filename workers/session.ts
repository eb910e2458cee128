import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import type { PayloadCodec } from '@temporalio/common';
import type { ClientConnectConfig } from '@temporalio/envconfig';
import pRetry from 'p-retry';
import type { Store } from '../activities/store/store';
import { InputError, messageOf, rootCause } from '../shared/errors';
import type { Waiter } from './home/file-lock';
import { isHomeGone } from './home/identity';
import type { Settings } from './home/settings';
import { EmbeddedServer, type PortRequest } from './server/embedded';
import { LOOPBACK } from './server/ports';

/** Long enough for the server's process to have been spawned. */
const SERVER_SPAWN_MS = 50;
const RECONNECT_INTERVAL_MS = 1000;
const HOME_CHECK_INTERVAL_MS = 250;
/** gRPC's PERMISSION_DENIED and UNAUTHENTICATED. */
const REFUSAL_CODES = [7, 16];

export interface SessionOptions extends Waiter {
  readonly ports?: PortRequest;
  /** With no service named and no embedded server up, call Temporal's standard address instead of starting one. */
  readonly startsNoServer?: boolean;
  /** How long to keep trying a service that does not answer yet. */
  readonly serverWaitMs?: number;
  /** For every payload of the client, and of any worker in this session. */
  readonly codec?: PayloadCodec;
  /** Runs while the server is starting. */
  readonly meanwhile?: () => void;
}

/** A connection to Temporal and to the store. */
export interface Session {
  readonly settings: Settings;
  readonly client: Client;
  readonly store: Store;
  readonly temporal: ClientConnectConfig;
  readonly isEmbedded: boolean;
  /** Known only for the embedded server. */
  readonly webUi?: string;
  /** Rejects when the command cannot go on: SONDE_HOME is gone, or the embedded server will not come back. */
  readonly broken: Promise<never>;
  readonly tell: Waiter['tell'];
  /** Adds to what `close` does first. */
  beforeClose(closer: () => Promise<void>): void;
  /** Rejects if SONDE_HOME is gone, since whatever the command did went with it. */
  close(): Promise<void>;
}

export async function openSession(settings: Settings, options: SessionOptions): Promise<Session> {
  const embedded = settings.hasOwnTemporal ? undefined : new EmbeddedServer(settings, options);
  const server = options.startsNoServer && !embedded?.isRunning() ? undefined : embedded;
  const closers: (() => Promise<void> | void)[] = [() => checkHome(settings), () => server?.leave()];
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => {
    closing ??= closers.reduceRight<Promise<void>>((earlier, closer) => earlier.finally(closer), Promise.resolve());
    return closing;
  };
  try {
    const joining = server?.join(options.ports);
    const meanwhile = setTimeout(() => options.meanwhile?.(), SERVER_SPAWN_MS);
    const ports = await joining?.finally(() => clearTimeout(meanwhile));
    const temporal = ports
      ? { connectionOptions: { address: `${LOOPBACK}:${ports.grpc}` } }
      : standardSettings(settings);
    const { openStore } = require('../activities/store/open') as typeof import('../activities/store/open');
    const store = await openStore(settings);
    closers.push(() => store.close());
    const client = await connect(temporal, options);
    // It closes last, because the SDK throws from a timer when it retries a call on a closed connection.
    closers.unshift(() => client.connection.close());
    options.signal?.throwIfAborted();
    const closed = new AbortController();
    closers.push(() => closed.abort());
    const broken = Promise.all([watchHome(settings, closed.signal), server?.keepAlive()]).then(
      () => new Promise<never>(() => {}),
    );
    // Not every caller waits for it.
    broken.catch(() => {});
    const webUi = ports && `http://${LOOPBACK}:${ports.ui}`;
    const beforeClose: Session['beforeClose'] = (closer) => closers.push(closer);
    const isEmbedded = server !== undefined;
    return { settings, client, store, temporal, isEmbedded, webUi, broken, tell: options.tell, beforeClose, close };
  } catch (error) {
    await close();
    throw error;
  }
}

async function watchHome(settings: Settings, closed: AbortSignal): Promise<void> {
  for (; !closed.aborted; await sleep(HOME_CHECK_INTERVAL_MS, undefined, { ref: false })) checkHome(settings);
}

function checkHome({ home }: Settings): void {
  if (!isHomeGone(home)) return;
  throw new Error(
    `SONDE_HOME (${home}) was deleted or moved while this command ran, so it has stopped. Run it again, and delete that folder only while no sonde command runs.`,
  );
}

/** TEMPORAL_ADDRESS, TEMPORAL_NAMESPACE, TEMPORAL_API_KEY, TEMPORAL_TLS_*, and profiles in temporal.toml. */
function standardSettings({ environment }: Settings): ClientConnectConfig {
  const { loadClientConnectConfig } = require('@temporalio/envconfig') as typeof import('@temporalio/envconfig');
  try {
    return loadClientConnectConfig({ overrideEnvVars: environment as Record<string, string> });
  } catch (error) {
    throw new InputError(
      `The Temporal settings cannot be read: ${messageOf(error)}. Check the TEMPORAL_ variables and the profile.`,
    );
  }
}

async function connect(
  { connectionOptions, namespace }: ClientConnectConfig,
  { serverWaitMs = 0, codec, signal, tell }: SessionOptions,
): Promise<Client> {
  const { Client, Connection, isGrpcServiceError } =
    require('@temporalio/client') as typeof import('@temporalio/client');
  const address = connectionOptions.address ?? 'localhost:7233';
  const isRefusal = (cause: unknown): cause is { details: string } =>
    isGrpcServiceError(cause) && REFUSAL_CODES.includes(cause.code);
  const describe = (cause: unknown): string =>
    isRefusal(cause)
      ? `Temporal at ${address} refused the credentials (${cause.details}). Check TEMPORAL_API_KEY and the certificates.`
      : `Temporal does not answer at ${address} (${messageOf(cause)}). Check TEMPORAL_ADDRESS and the TLS settings.`;
  const connection = await pRetry(() => unlessAborted(Connection.connect(connectionOptions), signal), {
    retries: Infinity,
    factor: 1,
    minTimeout: RECONNECT_INTERVAL_MS,
    maxRetryTime: serverWaitMs,
    shouldRetry({ error }) {
      if (signal?.aborted || isRefusal(rootCause(error))) return false;
      tell(`${describe(rootCause(error))} Trying again.`);
      return true;
    },
  }).catch((error: unknown) => {
    signal?.throwIfAborted();
    throw new Error(describe(rootCause(error)));
  });
  return new Client({ connection, namespace, dataConverter: codec && { payloadCodecs: [codec] } });
}

/** The SDK's attempt to connect takes no signal, and lasts 10 s when nothing answers. */
function unlessAborted<Result>(work: Promise<Result>, signal?: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal?.reason);
    work.then(resolve, reject).finally(() => signal?.removeEventListener('abort', abort));
    if (signal?.aborted) abort();
    else signal?.addEventListener('abort', abort);
  });
}
