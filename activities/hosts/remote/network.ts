import { randomInt } from 'node:crypto';
import { END_PORT, FIRST_PORT, type Host } from '../host';
import type { Shell } from './shell';

const LISTENING = '0A';

export function networkOn(shell: Shell): Pick<Host, 'freePorts' | 'isListening' | 'answersHttp'> {
  const sockets = async (): Promise<{ state: string; port: number }[]> => {
    const [printed] = await shell.ask(['list_sockets']);
    return [...printed.matchAll(/^(\w+) (\w+)$/gm)].map(([, state, hex]) => ({
      state,
      port: Number.parseInt(hex, 16),
    }));
  };
  return {
    async freePorts(count) {
      const [given] = await shell.ask(['list_ports_given']);
      const taken = new Set([...(await sockets()).map(({ port }) => port), ...given.split(/\s+/).map(Number)]);
      const range = Array.from({ length: END_PORT - FIRST_PORT }, (_, index) => FIRST_PORT + index);
      const free = range.filter((port) => !taken.has(port));
      const ports = Array.from({ length: count }, () => free.splice(randomInt(free.length), 1)[0]);
      await shell.ask(['record_ports_given', ...ports]);
      return ports;
    },
    async isListening(port) {
      return (await sockets()).some((socket) => socket.state === LISTENING && socket.port === port);
    },
    async answersHttp(url) {
      if (!URL.canParse(url)) return false;
      const { href, protocol, host, hostname, port, pathname, search } = new URL(url);
      const request = `GET ${pathname}${search} HTTP/1.0\r\nHost: ${host}\r\n\r\n`;
      const bareName = hostname.replace(/^\[|\]$/g, '');
      const [head] = await shell.ask(['http_head', href, protocol, bareName, port || 80, request]);
      return /^[23]/.test(/HTTP\/[\d.]+ (\d{3})/.exec(head)?.[1] ?? '');
    },
  };
}
