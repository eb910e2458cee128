import { chmodSync, rmdirSync, type Stats, unlinkSync } from 'node:fs';
import { unlink } from 'node:fs/promises';
import { unlessMissing } from '../../../files/disk';
import { HostLost } from '../../host';
import { LARGE_FILE_BYTES } from './copy';
import { readMounts } from './mounts';
import { bytesOf, childNames, childOf, Pacer, type RawPath, statsOf } from './walk';

const OWNER_ALL = 0o700;

/** Lets the owner list and change a read-only folder. */
export function unlockFolder(path: RawPath, stats: Stats): void {
  if ((stats.mode & OWNER_ALL) !== OWNER_ALL) chmodSync(bytesOf(path), stats.mode | OWNER_ALL);
}

/** Removes trees, read-only ones too. It follows no link and enters no mount, since what lies there is not ours. */
export class Remover {
  private readonly mountPoints = new Set(readMounts('latin1').map(({ point }) => point));
  private readonly pacer = new Pacer();

  async remove(path: RawPath): Promise<void> {
    if (this.pacer.isDue) await this.pacer.rest();
    const stats = statsOf(path);
    if (!stats) return;
    this.refuseMount(path);
    if (stats.isDirectory()) await this.removeFolder(path, stats);
    else if (stats.size > LARGE_FILE_BYTES) await unlink(bytesOf(path));
    else unlessMissing(() => unlinkSync(bytesOf(path)));
  }

  refuseMount(path: RawPath): void {
    if (!this.mountPoints.has(path)) return;
    throw new HostLost(`${bytesOf(path)} is a mount point, so Sonde left it alone. Unmount it in the step's teardown.`);
  }

  private async removeFolder(path: RawPath, stats: Stats): Promise<void> {
    unlockFolder(path, stats);
    for (const name of childNames(path)) await this.remove(childOf(path, name));
    unlessMissing(() => rmdirSync(bytesOf(path)));
  }
}
