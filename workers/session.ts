import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import type { ClientConnectConfig } from '@temporalio/envconfig';
import type { Store } from '../activities/store/store';
import { InputError, messageOf } from '../shared/contracts/input-error';
import { rootCause } from '../shared/contracts/root-cause';
import { EmbeddedServer, type PortWishes } from './server/embedded';
import { LOOPBACK } from './server/ports';
import type { Settings } from './settings';

/** Long enough for the server's process to have been spawned. */
const SERVER_SPAWN_MS = 50;
const RECONNECT_INTERVAL_MS = 1000;
/** gRPC's PERMISSION_DENIED and UNAUTHENTICATED. */
const REFUSAL_CODES = [7, 16];

export interface SessionOptions {
  readonly ports?: PortWishes;
  /** With no service named and no embedded server up, call Temporal's standard address instead of starting one. */
  readonly startsNoServer?: boolean;
  /** Keep trying a service that does not answer yet. */
  readonly waitsForServer?: boolean;
  /** Runs while the server is starting. */
  readonly meanwhile?: () => void;
  readonly tell: (news: string) => void;
}

/** A connection to Temporal and to the store. */
export interface Session {
  readonly settings: Settings;
  readonly client: Client;
  readonly store: Store;
  readonly temporal: ClientConnectConfig;
  /** Known only for the embedded server. */
  readonly webUi?: string;
  close(): Promise<void>;
}

export async function openSession(settings: Settings, options: SessionOptions): Promise<Session> {
  const embedded = settings.hasOwnTemporal ? undefined : new EmbeddedServer(settings, options.tell);
  const server = options.startsNoServer && !embedded?.isRunning() ? undefined : embedded;
  const closers: (() => Promise<void> | undefined)[] = [() => server?.leave()];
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
    const store = await (require('../activities/store/open') as typeof import('../activities/store/open')).openStore(
      settings,
    );
    closers.push(() => store.close());
    const client = await connect(temporal, options);
    closers.push(() => client.connection.close());
    return { settings, client, store, temporal, webUi: ports && `http://${LOOPBACK}:${ports.ui}`, close };
  } catch (error) {
    await close();
    throw error;
  }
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
  options: SessionOptions,
): Promise<Client> {
  const { Client, Connection, isGrpcServiceError } =
    require('@temporalio/client') as typeof import('@temporalio/client');
  const address = connectionOptions.address ?? 'localhost:7233';
  for (;;) {
    try {
      return new Client({ connection: await Connection.connect(connectionOptions), namespace });
    } catch (error) {
      const cause = rootCause(error);
      if (isGrpcServiceError(cause) && REFUSAL_CODES.includes(cause.code)) {
        throw new Error(
          `Temporal at ${address} refused the credentials (${cause.details}). Check TEMPORAL_API_KEY and the certificates.`,
        );
      }
      const problem = `Temporal does not answer at ${address} (${messageOf(cause)}). Check TEMPORAL_ADDRESS and the TLS settings.`;
      if (!options.waitsForServer) throw new Error(problem);
      options.tell(`${problem} Trying again.`);
      await sleep(RECONNECT_INTERVAL_MS);
    }
  }
}
