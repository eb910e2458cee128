import { homedir, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { isWithin, outermost, realPathOf } from '../../../files/disk';
import type { HostContext } from '../../host';

type Surroundings = Pick<HostContext, 'home' | 'environment'>;

const SYSTEM_FOLDERS = [
  ...['/bin', '/boot', '/dev/shm', '/etc', '/home', '/lib', '/proc', '/run', '/sbin', '/sys', '/tmp'],
  ...['/usr/bin', '/usr/lib', '/var/lib', '/var/log', '/var/tmp'],
];

/** What is wrong with a component's `snapshot:` paths on a local host: one sentence for each that is refused. */
export function checkSnapshotPaths(paths: readonly string[], surroundings: Surroundings): string[] {
  return paths.flatMap((path) => {
    const reason = whyRefused(path, surroundings);
    return reason ? [`The snapshot path "${path}" ${reason}. Name a folder that only this application uses.`] : [];
  });
}

/** The real paths to snapshot beside the working directory, none inside another. */
export function outsideRoots(paths: readonly string[], surroundings: Surroundings): string[] {
  return outermost(paths.flatMap((path) => absolute(path, surroundings) ?? []));
}

function userHome({ environment }: Surroundings): string {
  return environment.HOME || homedir();
}

/** Undefined for a relative path, which the working directory covers. */
function absolute(path: string, surroundings: Surroundings): string | undefined {
  const expanded = path.replace(/^~(?=\/|$)/, () => userHome(surroundings));
  return expanded.startsWith('/') ? realPathOf(resolve(expanded)) : undefined;
}

function whyRefused(path: string, surroundings: Surroundings): string | undefined {
  if (path.includes('\0')) return 'has a NUL character';
  if (path.startsWith('$')) return 'starts with a variable, and variables are not expanded here';
  const root = absolute(path, surroundings);
  if (root === undefined) return isWithin(join(path), '..') ? 'leads out of the working directory' : undefined;
  const sondeHome = realPathOf(surroundings.home);
  const holds = (folder: string): boolean => isWithin(realPathOf(resolve(folder)), root);
  if (root === '/') return 'is the whole filesystem, and a restore would undo every change on this machine';
  if (holds(userHome(surroundings))) return 'covers the home folder, and a restore would undo your own changes there';
  if (holds(sondeHome) || isWithin(root, sondeHome)) return `overlaps SONDE_HOME (${sondeHome}), which holds the store`;
  if ([...SYSTEM_FOLDERS, tmpdir()].some(holds)) return "is shared, and a restore would remove other programs' files";
  return undefined;
}
