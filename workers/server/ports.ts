import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import net from 'node:net';

export const LOOPBACK = '127.0.0.1';
/** Below the ports that the kernel gives to outgoing connections, any of which could be taken before a server binds it. */
const QUIET_PORTS = [12_000, 19_000] as const;
const PORT_TRIES = 100;

export async function isListening(port: number): Promise<boolean> {
  const socket = net.connect(port, LOOPBACK);
  const isConnected = await once(socket, 'connect').then(
    () => true,
    () => false,
  );
  socket.destroy();
  return isConnected;
}

/** The port if it is free, any free one for 0, and otherwise undefined. */
export async function freePort(wanted: number): Promise<number | undefined> {
  if (wanted === 0) return anyFreePort();
  const server = net.createServer().listen(wanted, LOOPBACK);
  const port = await once(server, 'listening').then(
    () => wanted,
    () => undefined,
  );
  await new Promise((resolve) => server.close(resolve));
  return port;
}

async function anyFreePort(): Promise<number> {
  for (let tries = 0; tries < PORT_TRIES; tries++) {
    const port = await freePort(randomInt(...QUIET_PORTS));
    if (port) return port;
  }
  throw new Error(`No port of ${LOOPBACK} can be listened on. Check that this machine allows it.`);
}
