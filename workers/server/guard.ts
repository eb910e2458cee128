import { once } from 'node:events';
import http from 'node:http';
import { pipeline } from 'node:stream';
import { type Address, LOOPBACK } from './ports';

/**
 * The only Host that the server's own HTTP API accepts. A browser cannot send it, because the name never resolves
 * and a browser adds the port.
 */
export const GUARD_HOST = 'guard.sonde.invalid';
/** Any port is allowed, so that a tunnel works. */
const OWN_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;

/** A proxy in front of one of the server's HTTP ports. It passes on every request that no foreign web page can have sent. */
export class Guard {
  private readonly server = http.createServer((request, response) => this.answer(request, response));

  constructor(
    private readonly port: number,
    private readonly target: () => Address | undefined,
  ) {}

  /** Does nothing while the port is taken, which it is when another command's guard is there. */
  async open(): Promise<void> {
    if (!this.server.listening) await once(this.server.listen(this.port, LOOPBACK), 'listening').catch(() => {});
  }

  close(): void {
    this.server.close().closeAllConnections();
  }

  private answer(request: http.IncomingMessage, response: http.ServerResponse): void {
    const refuse = (status: number, reason: string): void => {
      if (response.headersSent) response.destroy();
      else response.writeHead(status, { 'content-type': 'text/plain' }).end(`${reason}\n`);
    };
    const target = this.target();
    if (!target || isForeign(request)) {
      refuse(403, `Sonde refuses other sites' pages and other host names. Use http://${LOOPBACK}:${this.port}.`);
      return;
    }
    const headers = { ...request.headers, host: GUARD_HOST };
    const onward = http.request({ ...target, method: request.method, path: request.url, headers, agent: false });
    onward.on('response', (reply) =>
      pipeline(reply, response.writeHead(reply.statusCode as number, reply.headers), () => {}),
    );
    onward.on('error', () => refuse(502, 'The Temporal server does not answer. Try again in a moment.'));
    response.on('close', () => onward.destroy());
    request.pipe(onward);
  }
}

function isForeign({ method, headers }: http.IncomingMessage): boolean {
  const { host = '', origin = `http://${host}`, 'sec-fetch-site': site = 'none' } = headers;
  // A link from another site may open the Web UI, since that site cannot read or drive the page.
  const followsLink = method === 'GET' && headers['sec-fetch-dest'] === 'document';
  const isCrossSite = site !== 'none' && site !== 'same-origin' && !followsLink;
  return !OWN_HOST.test(host) || origin !== `http://${host}` || isCrossSite;
}

/** Whether the server's own HTTP API is closed to all but a guard. An old server ignores the setting that closes it. */
export async function refusesStrangers(api: Address): Promise<boolean> {
  const [reply] = await once(http.get({ ...api, path: '/api/v1/system-info', agent: false }), 'response');
  return (reply as http.IncomingMessage).resume().statusCode === 403;
}
