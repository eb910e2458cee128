import { constants, copyFileSync, type PathLike } from 'node:fs';
import { copyFile } from 'node:fs/promises';

/** Work on a larger file is kept off the event loop. */
export const LARGE_FILE_BYTES = 2 ** 20;

const CLONE_TO_NEW_FILE = constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL;

/** A clone where the filesystem has them, else a copy. It never writes to a file that exists, or through a link. */
export async function cloneOrCopy(from: PathLike, to: PathLike, sizeBytes: number): Promise<void> {
  if (sizeBytes > LARGE_FILE_BYTES) await copyFile(from, to, CLONE_TO_NEW_FILE);
  else copyFileSync(from, to, CLONE_TO_NEW_FILE);
}
