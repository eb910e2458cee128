import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import net from 'node:net';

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

export async function isListening({ host, port }: Address): Promise<boolean> {
  const socket = net.connect(port, host);
  const isConnected = await once(socket, 'connect').then(
    () => true,
    () => false,
  );
  socket.destroy();
  return isConnected;
}

/** The port if it is free, any free one for 0, and otherwise undefined. */
export async function freePort(wanted: number, host = LOOPBACK): Promise<number | undefined> {
  if (wanted === 0) return anyFreePort();
  const server = net.createServer().listen(wanted, host);
  const port = await once(server, 'listening').then(
    () => wanted,
    () => undefined,
  );
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/**
 * An address that a web page cannot guess, for what answers to any Host. On Linux all of 127.0.0.0/8 is loopback.
 * Where it is not, only the port is random.
 */
export async function hiddenAddress(taken: readonly number[]): Promise<Address> {
  const port = await anyFreePort(taken);
  const host = `127.${randomInt(1, 255)}.${randomInt(256)}.${randomInt(1, 255)}`;
  return { host: (await freePort(port, host)) ? host : LOOPBACK, port };
}

/** `taken` lists ports that are chosen but not yet listened on. */
export async function anyFreePort(taken: readonly (number | undefined)[] = []): Promise<number> {
  for (let tries = 0; tries < PORT_TRIES; tries++) {
    const port = await freePort(randomInt(...QUIET_PORTS));
    if (port && !taken.includes(port)) return port;
  }
  throw new Error(`No port of ${LOOPBACK} can be listened on. Check that this machine allows it.`);
}
