import type { SourceFile } from '../host';
import type { Shell } from './shell';
import type { Call } from './words';

/** The block size of `put_bytes`. */
const BLOCK_BYTES = 512 * 1024;
const MOST_CALLS_PER_REQUEST = 200;

/** Small files travel together, and a large one in blocks. */
export async function upload(shell: Shell, files: readonly SourceFile[], signal?: AbortSignal): Promise<void> {
  let calls: Call[] = [];
  let bytes = 0;
  const flush = async (): Promise<void> => {
    signal?.throwIfAborted();
    await shell.call([['enter_folder'], ...calls], { signal });
    calls = [];
    bytes = 0;
  };
  for (const { path, content, isExecutable } of files) {
    if (path.split('/').some((name) => name === '' || name === '..')) {
      throw new Error(`The file "${path}" would land outside SONDE_SOURCE.`);
    }
    for (let block = 0; block === 0 || block * BLOCK_BYTES < content.length; block++) {
      const piece = Buffer.from(content.subarray(block * BLOCK_BYTES, (block + 1) * BLOCK_BYTES));
      calls.push(['put_bytes', path, block, piece.toString('base64')]);
      bytes += piece.length;
      if (bytes >= BLOCK_BYTES || calls.length >= MOST_CALLS_PER_REQUEST) await flush();
    }
    if (isExecutable) calls.push(['make_executable', path]);
  }
  await flush();
}
