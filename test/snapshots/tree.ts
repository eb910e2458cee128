import { createHash } from 'node:crypto';
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';

/** A line for each name under `root`, with all that a restore must give back. Written apart from the code under test. */
export function describeTree(root: string): string[] {
  const firstNames = new Map<number, string>();
  const describe = (path: Buffer, name: string): string[] => {
    const stats = lstatSync(path);
    const line = `${name} ${stats.mode.toString(8)} ${stats.uid}:${stats.gid} ${Math.floor(stats.mtimeMs / 1000)}`;
    if (stats.isSymbolicLink()) return [`${line} -> ${readlinkSync(path, 'latin1')}`];
    if (!(stats.mode & 0o400)) return [`${line} ${stats.isFile() ? stats.size : ''}`];
    if (stats.isFile()) {
      if (!firstNames.has(stats.ino)) firstNames.set(stats.ino, name);
      return [`${line} = ${firstNames.get(stats.ino)} ${createHash('md5').update(readFileSync(path)).digest('hex')}`];
    }
    const children = stats.isDirectory() ? readdirSync(path, 'latin1').sort() : [];
    const pathOf = (child: string) => Buffer.concat([path, Buffer.from(`/${child}`, 'latin1')]);
    return [line, ...children.flatMap((child) => describe(pathOf(child), `${name}/${child}`))];
  };
  return describe(Buffer.from(root), '.');
}
