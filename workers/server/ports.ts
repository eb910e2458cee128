import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import net from 'node:net';
import getPort from 'get-port';

export const LOOPBACK = '127.0.0.1';
/** Below the ports that the kernel gives to outgoing connections, any of which could be taken before a server binds it. */
const QUIET_PORTS = [12_000, 19_000] as const;
const PORT_TRIES = 100;

export interface Address {
  readonly host: string;
  readonly port: number;
}

/** The ports that users call. Guards listen on the last two. */
export interface Ports {
  readonly grpc: number;
  readonly ui: number;
  /** The HTTP API refuses everyone without it. */
  readonly http?: number;
}

export async function isFree(port: number, host = LOOPBACK): Promise<boolean> {
  const server = net.createServer().listen(port, host);
  const isBound = await once(server, 'listening').then(Boolean, () => false);
  await new Promise((resolve) => server.close(resolve));
  return isBound;
}

/**
 * An address that a web page cannot guess, for what answers to any Host. On Linux all of 127.0.0.0/8 is loopback.
 * Where it is not, only the port is random.
 */
export async function hiddenAddress(taken: readonly number[]): Promise<Address> {
  const port = await anyFreePort(taken);
  const host = `127.${randomInt(1, 255)}.${randomInt(256)}.${randomInt(1, 255)}`;
  return { host: (await isFree(port, host)) ? host : LOOPBACK, port };
}

/** `taken` lists ports that are chosen but not yet listened on. */
export function anyFreePort(taken: readonly (number | undefined)[] = []): Promise<number> {
  // In random order, so that commands that start together seldom choose the same port.
  const candidates = Array.from({ length: PORT_TRIES }, () => randomInt(...QUIET_PORTS));
  return getPort({ host: LOOPBACK, port: candidates, exclude: taken.filter((port) => port !== undefined) }).catch(
    () => {
      throw new Error(`No port of ${LOOPBACK} can be listened on. Check that this machine allows it.`);
    },
  );
}
