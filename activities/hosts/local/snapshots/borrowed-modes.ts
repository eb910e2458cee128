import { appendFileSync, chmodSync, rmSync, type Stats } from 'node:fs';
import { textIfPresent, tolerating } from '../../../files/disk';
import { inodeOf } from './manifest';
import { bytesOf, type RawPath, statsOf } from './raw-path';

type Loan = readonly [path: RawPath, inode: string, mode: number];

/** Opens up what its owner may not read. Each change is written down first, so that a crash cannot make it permanent. */
export class BorrowedModes {
  private readonly uid = process.geteuid?.();

  constructor(private readonly journal: string) {}

  makeReadable(path: RawPath, stats: Stats): void {
    const needed = stats.isDirectory() ? 0o500 : 0o400;
    if ((stats.mode & needed) === needed || stats.uid !== this.uid || this.uid === 0) return;
    const loan: Loan = [path, inodeOf(stats), stats.mode];
    appendFileSync(this.journal, `${JSON.stringify(loan)}\n`);
    chmodSync(bytesOf(path), stats.mode | needed);
  }

  giveBack(): void {
    const lines = textIfPresent(this.journal)?.split('\n').slice(0, -1);
    if (!lines) return;
    for (const line of lines.reverse()) {
      const [path, inode, mode]: Loan = JSON.parse(line);
      const stats = tolerating(['EACCES', 'ENOTDIR'], () => statsOf(path));
      if (stats && inodeOf(stats) === inode) chmodSync(bytesOf(path), mode);
    }
    rmSync(this.journal);
  }
}
