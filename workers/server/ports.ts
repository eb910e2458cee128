import { once } from 'node:events';
import net from 'node:net';

export const LOOPBACK = '127.0.0.1';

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
  const server = net.createServer().listen(wanted, LOOPBACK);
  const port = await once(server, 'listening').then(
    () => (server.address() as net.AddressInfo).port,
    () => undefined,
  );
  await new Promise((resolve) => server.close(resolve));
  return port;
}
