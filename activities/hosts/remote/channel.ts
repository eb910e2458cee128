import type { Readable, Writable } from 'node:stream';
import { unmaskedEnd } from '../../../shared/deployment/secrets';

/** A running `sh` on a host that reads its standard input. It is all that a kind of host has to provide. */
export interface Channel {
  readonly input: Writable;
  readonly output: Readable;
  /** Resolves, with the reason, once the shell can no longer be reached. */
  readonly ended: Promise<string>;
  close(): void;
}

/** Throws HostLost or HostRefused when trying again is of no use. */
export type Connect = () => Promise<Channel>;

const KEPT_CHARACTERS = 2000;

/** Drains the stream, and gives the end of what it has said so far. */
export function tailOf(stream: Readable): () => string {
  let tail = '';
  stream.setEncoding('utf8').on('data', (text: string) => {
    tail = (tail + text).slice(-KEPT_CHARACTERS);
  });
  return () => unmaskedEnd(tail, KEPT_CHARACTERS).trim();
}
