import { randomInt } from 'node:crypto';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { get as httpGet } from 'node:http';
import { get as httpsGet } from 'node:https';
import { connect } from 'node:net';
import { dirname, join } from 'node:path';
import getPort from 'get-port';
import { namesIn } from '../../files/disk';
import { END_PORT, FIRST_PORT } from '../host';
import { type HostFolder, makeFolder, PASSABLE } from './folder';

export const LOOPBACK = '127.0.0.1';

const MOST_TRIES = 1000;
const PROBE_TIMEOUT_MS = 5000;

/** A port that nothing listens on and no other host holds. It is this host's until that is destroyed or rolled back. */
export function claimPort(host: HostFolder): Promise<number> {
  makeFolder(host.ports, PASSABLE);
  return getPort({ port: claimedPorts(host) });
}

export function releasePorts(host: HostFolder, kept: readonly number[]): void {
  for (const port of namesIn(host.ports)) if (!kept.includes(Number(port))) rmSync(join(host.ports, port));
}

/** Claims one random port at a time, and gives up the claim when it is asked for another. */
function* claimedPorts(host: HostFolder): Generator<number> {
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    const port = randomInt(FIRST_PORT, END_PORT);
    const claim = join(host.ports, String(port));
    if (existsSync(claim)) continue;
    // The claim is written before the others are read, so of two workers that want one port, one sees the other.
    writeFileSync(claim, '');
    if (holdersOf(port, dirname(host.path)) === 1) yield port;
    rmSync(claim);
  }
  throw new Error(`No port from ${FIRST_PORT} to ${END_PORT - 1} is free.`);
}

function holdersOf(port: number, hostsFolder: string): number {
  return namesIn(hostsFolder).filter((name) => existsSync(join(hostsFolder, name, 'ports', String(port)))).length;
}

/** Tries both loopback addresses, since a server told to listen on "localhost" may choose IPv6. */
export async function isListening(port: number): Promise<boolean> {
  return (await accepts(LOOPBACK, port)) || accepts('::1', port);
}

export function accepts(host: string, port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect({ host, port, timeout: PROBE_TIMEOUT_MS });
    const answer = (isOpen: boolean) => (): void => {
      socket.destroy();
      resolve(isOpen);
    };
    socket.on('connect', answer(true)).on('error', answer(false)).on('timeout', answer(false));
  });
}

/** Any certificate will do: the service is a throwaway one, and only the status of its answer is read. */
export function answersHttp(url: string): Promise<boolean> {
  return new Promise((resolve) => {
    const get = /^https:/i.test(url) ? httpsGet : httpGet;
    const options = { agent: false, rejectUnauthorized: false, signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) };
    get(url, options, (response) => {
      response.destroy();
      const status = response.statusCode ?? 0;
      resolve(status >= 200 && status < 400);
    }).on('error', () => resolve(false));
  });
}
