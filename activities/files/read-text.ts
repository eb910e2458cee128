import { open } from 'node:fs/promises';
import { InputError, isInputError, messageOf } from '../../shared/errors';
import { decodeData, decodeText } from '../../shared/formats/decode';
import { formatBytes, LIMITS } from '../../shared/limits';
import type { Warning } from '../../shared/study/warnings';
import { errorCode } from './disk';

const CHUNK_BYTES = 64 * 1024;

const REASONS: Readonly<Record<string, string>> = {
  ENOENT: 'there is no such file',
  ENOTDIR: 'there is no such file',
  EISDIR: 'it is a folder, not a file',
  EACCES: 'permission is denied',
};

/**
 * A file's text, unpacked if it is gzipped, in whatever encoding an editor saved it. Pipes work too.
 * `limitBytes` holds for the file and for what it unpacks to. Every failure is an InputError that names the file.
 */
export async function readDecoded(path: string, limitBytes: number): Promise<{ text: string; warnings: Warning[] }> {
  return decodeData(await readUnpacked(path, limitBytes), path);
}

/** Like `readDecoded`, for text that is run, where a lost character cannot be passed over with a warning. */
export async function readText(path: string, limitBytes: number): Promise<string> {
  return decodeText(await readUnpacked(path, limitBytes), path);
}

/** Like `readText`, for a model. JSON as Sonde writes it is UTF-8, so `sonde predict` need not start the detector. */
export async function readModelText(path: string): Promise<string> {
  const bytes = await readUnpacked(path, LIMITS.modelFileBytes);
  const isAsWritten = bytes.toString('utf8', 0, 2) === '{"';
  return isAsWritten ? bytes.toString('utf8') : decodeText(bytes, path);
}

async function readUnpacked(path: string, limitBytes: number): Promise<Buffer> {
  const bytes = await readBytes(path, limitBytes).catch((error: NodeJS.ErrnoException) => {
    if (isInputError(error)) throw error;
    throw new InputError(`Cannot read ${path}: ${REASONS[error.code ?? ''] ?? messageOf(error)}.`);
  });
  const isGzip = bytes[0] === 0x1f && bytes[1] === 0x8b;
  return isGzip ? unpack(bytes, path, limitBytes) : bytes;
}

async function readBytes(path: string, limitBytes: number): Promise<Buffer> {
  const file = await open(path);
  try {
    const stats = await file.stat();
    const size = stats.isFile() ? stats.size : 0;
    const chunks: Buffer[] = [];
    // A pipe has no size, and a log may still be growing, so the limit is checked while reading too.
    for (let total = 0; Math.max(size, total) <= limitBytes; ) {
      const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(Math.max(size - total, CHUNK_BYTES)));
      if (bytesRead === 0) return chunks.length === 1 ? chunks[0] : Buffer.concat(chunks);
      chunks.push(bytesRead < CHUNK_BYTES ? Buffer.from(buffer.subarray(0, bytesRead)) : buffer.subarray(0, bytesRead));
      total += bytesRead;
    }
    throw new InputError(`${path} is larger than ${formatBytes(limitBytes)}, the limit for a file of its kind.`);
  } finally {
    await file.close();
  }
}

function unpack(bytes: Buffer, path: string, limitBytes: number): Buffer {
  // Loaded only when needed, to keep the offline commands quick to start.
  const { gunzipSync } = require('node:zlib') as typeof import('node:zlib');
  try {
    return gunzipSync(bytes, { maxOutputLength: limitBytes });
  } catch (error) {
    throw new InputError(
      errorCode(error) === 'ERR_BUFFER_TOO_LARGE'
        ? `${path} unpacks to more than ${formatBytes(limitBytes)}, the limit for a file of its kind.`
        : `${path} is a damaged gzip file: ${messageOf(error)}.`,
    );
  }
}
