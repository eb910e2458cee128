import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { json } from 'node:stream/consumers';
import { anyFreePort } from '../../../../workers/server/ports';
import { listen, makeKey, startSshd } from './sshd';

export const PASSWORD = '007-not-for-logs';
export const IMAGE = { id: randomUUID(), name: 'debian-12' };
export const NETWORK = { id: randomUUID(), name: 'private' };

const PAGE_SIZE = 2;
const IMAGES = [
  { ...IMAGE, visibility: 'public' },
  { id: randomUUID(), name: 'hungry:1', visibility: 'public', min_ram: 3000, min_disk: 0 },
  { id: randomUUID(), name: 'bulky', visibility: 'community', min_ram: 0, min_disk: 100 },
];
const TASK = 'OS-EXT-STS:task_state';
const FLAVORS = [
  { id: '6', name: 'diskless', vcpus: 1, ram: 512, disk: 0 },
  { id: '5', name: 'xlarge', vcpus: 8, ram: 16384, disk: 160 },
  { id: '4', name: 'roomy', vcpus: 2, ram: 16384, disk: 40 },
  { id: '3', name: 'retired', vcpus: 2, ram: 4096, disk: 10, 'OS-FLV-DISABLED:disabled': true },
  { id: '2', name: 'small', vcpus: 1, ram: 2048, disk: 20 },
  { id: '1', name: 'medium', vcpus: 2, ram: 4096, disk: 40 },
];

const fault = (code, name, message) => ({ status: code, body: { [name]: { code, message } } });

/**
 * A stand-in for Keystone v3, Nova 2.1, Glance v2 and Neutron v2.0 on loopback, for faults that are hard to cause in
 * the real ones. test/openstack/ checks the same answers against those.
 * Each active server is a real sshd, with new host keys, at a loopback address of its own.
 */
export class Cloud {
  readonly key = makeKey();
  readonly servers = new Map();
  /** When each expires. */
  readonly tokens = new Map();
  /** "METHOD /path STATUS" for every request. */
  readonly log = [];
  /** Each is used once, by the first request that matches. With `isCarriedOut`, only the reply is lost. */
  faults = [];
  tokenLifeMs = 3_600_000;
  mostServers = 10;
  /** The next servers end in ERROR with these messages. */
  buildFaults = [];
  /** So many of the next deletes are accepted, and then fail. */
  failingDeletes = 0;
  url;
  sshPort;
  private lastAddress = 1;
  private http;

  /** With `tls`, it speaks HTTPS. */
  async start(tls = undefined) {
    const serve = (request, response) => void this.serve(request, response);
    this.http = tls ? createSecureServer(tls, serve) : createServer(serve);
    this.url = `${tls ? 'https' : 'http'}://127.0.0.1:${await listen(this.http)}`;
    this.sshPort = await anyFreePort();
    return this;
  }

  async stop() {
    this.http.close().closeAllConnections();
    for (const id of this.servers.keys()) await this.remove(id);
  }

  async remove(id) {
    const sshd = await this.servers.get(id)?.sshd;
    this.servers.delete(id);
    await sshd?.stop();
  }

  add(fields) {
    const server = { id: randomUUID(), status: 'BUILD', [TASK]: null, metadata: {}, addresses: {}, ...fields };
    this.servers.set(server.id, server);
    return server;
  }

  private async serve(request, response) {
    const url = new URL(request.url, this.url);
    const line = `${request.method} ${url.pathname}`;
    const body = request.method === 'POST' ? await json(request) : undefined;
    const injected = this.faults.find(({ on }) => on.test(line));
    this.faults = this.faults.filter((other) => other !== injected);
    const real = !injected || injected.isCarriedOut ? await this.answer(line, url, request.headers, body) : undefined;
    const { status, headers, body: reply } = injected ?? real;
    this.log.push(`${line} ${status}`);
    if (!status) response.destroy();
    else if (typeof reply === 'string') response.writeHead(status, { 'content-type': 'text/html' }).end(reply);
    else response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(reply));
  }

  private async answer(line, url, headers, body) {
    if (line === 'POST /identity/v3/auth/tokens') return this.issueToken(body.auth);
    if (!(this.tokens.get(headers['x-auth-token']) > Date.now())) return fault(401, 'error', 'The token is not valid.');
    const name = url.searchParams.get('name');
    const named = (items) => items.filter((item) => name === null || item.name === name);
    if (line.startsWith('GET /image/v2/images')) return glance(url);
    if (/^\S+ \/compute\/(?!v2)/.test(line)) return { status: 300, body: { choices: [] } };
    if (line === 'GET /network/v2.0/networks') return page(url, 'networks', named([NETWORK]));
    if (line === 'GET /compute/v2.1/flavors/detail') return page(url, 'flavors', FLAVORS);
    if (line === 'POST /compute/v2.1/servers') return this.createServer(body.server);
    if (line === 'GET /compute/v2.1/servers/detail') {
      return page(
        url,
        'servers',
        [...this.servers.values()].filter((server) => server.name.match(name ?? '')),
      );
    }
    const server = this.servers.get(url.pathname.replace('/compute/v2.1/servers/', ''));
    if (!server) return fault(404, 'itemNotFound', 'It could not be found.');
    if (line.startsWith('GET')) return { status: 200, body: { server } };
    // A delete is accepted at once, and carried out later.
    const failed = { status: 'ERROR', [TASK]: null, fault: { code: 500, message: 'RuntimeError' } };
    server[TASK] = 'deleting';
    setTimeout(this.failingDeletes-- > 0 ? () => Object.assign(server, failed) : () => this.remove(server.id), 50);
    return { status: 204 };
  }

  private issueToken({ identity, scope }) {
    const { name, password, domain } = identity.password?.user ?? {};
    const isProject = scope?.project.id === 'p1' || (scope?.project.name === 'lab' && scope.project.domain);
    const isUser = name === 'sonde' && password === PASSWORD && (domain.name === 'Default' || domain.id === 'default');
    const { id: credentialId, user, secret } = identity.application_credential ?? {};
    const isApplication = secret === PASSWORD && (credentialId || (user?.name === 'sonde' && user.domain)) && !scope;
    if (!(isUser && isProject) && !isApplication) return fault(401, 'error', 'The request requires authentication.');
    const id = randomUUID();
    this.tokens.set(id, Date.now() + this.tokenLifeMs);
    const catalog = Object.entries({ compute: '/v2.1', image: '', network: '/' }).map(([type, version]) => ({
      type,
      endpoints: [
        { interface: 'admin', region_id: 'One', url: `${this.url}/admin` },
        { interface: 'internal', region_id: 'Inner', url: `${this.url}/${type}` },
        { interface: 'public', region_id: 'One', url: `${this.url}/${type}${version}` },
      ],
    }));
    const token = { issued_at: new Date(), expires_at: new Date(this.tokens.get(id)), catalog };
    return { status: 201, headers: { 'X-Subject-Token': id }, body: { token } };
  }

  private createServer({ name, imageRef, flavorRef, networks, metadata, key_name }) {
    if (!IMAGES.some(({ id }) => id === imageRef))
      return fault(400, 'badRequest', `Image ${imageRef} could not be found.`);
    if (!['mine', 'other', undefined].includes(key_name)) return fault(400, 'badRequest', 'Invalid key_name provided.');
    if (flavorRef === '6')
      return fault(403, 'forbidden', 'Only volume-backed servers are allowed for flavors with zero disk.');
    if (networks?.[0].uuid !== NETWORK.id) return fault(409, 'conflictingRequest', 'Several networks are possible.');
    if (this.servers.size >= this.mostServers) return fault(403, 'forbidden', 'Quota exceeded for instances.');
    const server = this.add({ name, metadata, flavor: { id: flavorRef } });
    Object.defineProperty(server, 'sshd', { value: this.boot(server, key_name) });
    return { status: 202, body: { server: { id: server.id } } };
  }

  private async boot(server, keyName) {
    const message = this.buildFaults.shift();
    if (message) return void Object.assign(server, { status: 'ERROR', fault: { code: 500, message } });
    const addr = `127.0.0.${++this.lastAddress}`;
    const sshd = await startSshd({
      addresses: [addr],
      port: this.sshPort,
      isOwnMachine: true,
      keys: [keyName === 'mine' ? this.key : makeKey()],
    });
    const addresses = [
      { addr: '::1', version: 6, 'OS-EXT-IPS:type': 'fixed' },
      { addr, version: 4, 'OS-EXT-IPS:type': 'fixed' },
    ];
    Object.assign(server, { status: 'ACTIVE', addresses: { [NETWORK.name]: addresses } });
    return sshd;
  }
}

/** Glance's errors are pages of HTML, and it links to the next page in a way of its own. */
function glance(url) {
  const error = (status, text) => ({
    status,
    body: `<html><head><title>${status}</title></head><body>${text}<br /></body></html>`,
  });
  const id = url.pathname.split('/images/')[1];
  const image = IMAGES.find((each) => each.id === id);
  if (id) return image ? { status: 200, body: image } : error(404, `No image found with ID ${id}`);
  const [, operator = 'eq', name] = /^(?:([^:]*):)?(.*)$/.exec(url.searchParams.get('name') ?? '');
  if (operator !== 'eq') return error(400, `Unable to filter by unknown operator '${operator}'.`);
  const visibility = url.searchParams.get('visibility') ?? 'public';
  const found = IMAGES.filter((each) => each.visibility === visibility && (!name || each.name === name));
  const { images, images_links } = page(url, 'images', found).body;
  return { status: 200, body: { images, next: images_links && `/v2/images${url.search}` } };
}

function page(url, key, items) {
  const start = items.findIndex(({ id }) => id === url.searchParams.get('marker')) + 1;
  const shown = items.slice(start, start + PAGE_SIZE);
  url.searchParams.set('marker', shown.at(-1)?.id);
  const links = shown.length === PAGE_SIZE ? { [`${key}_links`]: [{ rel: 'next', href: url.href }] } : {};
  return { status: 200, body: { [key]: shown, ...links } };
}
