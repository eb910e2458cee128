import { constants, copyFileSync, type PathLike, statSync } from 'node:fs';
import { copyFile, type FileHandle, open } from 'node:fs/promises';

/** Work on a larger file is kept off the event loop. */
export const LARGE_FILE_BYTES = 2 ** 20;

const { COPYFILE_EXCL, COPYFILE_FICLONE, COPYFILE_FICLONE_FORCE } = constants;
const STAT_BLOCK_BYTES = 512;
const CHUNK_BYTES = 2 ** 20;

/** A clone where the filesystem has them, else a copy. It never writes to a file that exists, or through a link. */
export async function cloneOrCopy(from: PathLike, to: PathLike, sizeBytes: number): Promise<void> {
  if (sizeBytes <= LARGE_FILE_BYTES) return copyFileSync(from, to, COPYFILE_EXCL | COPYFILE_FICLONE);
  const isMostlyHoles = statSync(from).blocks * STAT_BLOCK_BYTES < sizeBytes / 2;
  if (!isMostlyHoles) return copyFile(from, to, COPYFILE_EXCL | COPYFILE_FICLONE);
  await copyFile(from, to, COPYFILE_EXCL | COPYFILE_FICLONE_FORCE).catch(() => copySparse(from, to));
}

/** A plain copy would fill the holes, and a disk image or a preallocated log could then fill the disk. */
async function copySparse(from: PathLike, to: PathLike): Promise<void> {
  const source = await open(from, 'r');
  try {
    const target = await open(to, 'wx', 0o600);
    await copyChunksWithData(source, target).finally(() => target.close());
  } finally {
    await source.close();
  }
}

async function copyChunksWithData(source: FileHandle, target: FileHandle): Promise<void> {
  const { size } = await source.stat();
  const [chunk, zeros] = [Buffer.alloc(CHUNK_BYTES), Buffer.alloc(CHUNK_BYTES)];
  for (let position = 0; position < size; ) {
    const { bytesRead } = await source.read(chunk, 0, CHUNK_BYTES, position);
    if (bytesRead === 0) break;
    const isHole = chunk.compare(zeros, 0, bytesRead, 0, bytesRead) === 0;
    position += isHole ? bytesRead : (await target.write(chunk, 0, bytesRead, position)).bytesWritten;
  }
  await target.truncate(size);
}
