import { createHash } from 'node:crypto';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import type { FileInput, FilePiece } from '../../shared/contracts/questions';

/** In base64 and through a codec, a piece that does not compress is still far below Temporal's limit of 2 MiB. */
const PIECE_BYTES = 512 * 1024;
const KEPT_MS = 60_000;

interface Rendered {
  readonly content: Uint8Array;
  readonly sha256: string;
}

/** Cuts a study's files into pieces. A file is slow to render and may change, so it is kept while it is being fetched. */
export class FilePieces {
  private readonly kept = new Map<string, Rendered & { readonly expiry: NodeJS.Timeout }>();

  async read({ studyId, name, from }: FileInput, render: () => Promise<Uint8Array>): Promise<FilePiece> {
    const keyOf = (sha256: string): string => JSON.stringify([studyId, name, sha256]);
    const { content, sha256 } = (from && this.kept.get(keyOf(from.sha256))) ?? digested(await render());
    const offset = from?.sha256 === sha256 ? from.offset : 0;
    const end = offset + PIECE_BYTES;
    const next = end < content.length ? { sha256, offset: end } : undefined;
    if (next) this.keep(keyOf(sha256), { content, sha256 });
    const piece = await promisify(gzip)(content.subarray(offset, end));
    return { bytes: content.length, sha256, offset, gzip: piece.toString('base64'), next };
  }

  private keep(key: string, rendered: Rendered): void {
    clearTimeout(this.kept.get(key)?.expiry);
    this.kept.set(key, { ...rendered, expiry: setTimeout(() => this.kept.delete(key), KEPT_MS).unref() });
  }
}

function digested(content: Uint8Array): Rendered {
  return { content, sha256: createHash('sha256').update(content).digest('hex') };
}
