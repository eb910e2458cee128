import { posix } from 'node:path';
import { isWithin, outermost } from '../../files/disk';
import { HostRefused } from '../errors';
import type { Shell } from './shell';
import { type Call, inParts } from './words';

/** A restore removes whatever is new, so it may never be given one of these whole. */
const SYSTEM_FOLDER =
  /^(\/(etc|home|media|mnt|root|run|tmp|dev\/shm|usr(\/(s?bin|lib\w*|share))?|var(\/(lib|log|run|tmp))?|s?bin|lib\w*))?$/;
const INSIDE_SYSTEM = /^\/(proc|sys|boot|dev(?!\/shm\/))(\/|$)|\/\.ssh(\/|$)/;

/** What snapshots cover, the working directory included. */
export interface CoveredPaths {
  /** The replica's own folder. */
  readonly root: string;
  /** Absolute and without links. None is inside another. */
  readonly paths: readonly string[];
}

/** Settles what snapshots cover before any step can move a link, and refuses what a restore could ruin. */
export async function settleCoveredPaths(shell: Shell, wanted: readonly string[]): Promise<void> {
  const [root, home] = await shell.ask(['print_places']);
  const work = `${root}/work`;
  const fromHome = (path: string): string => (/^~(\/|$)/.test(path) ? `${home}/${path.slice(1)}` : path);
  const absolute = wanted.map((path) => posix.resolve(work, fromHome(path)));
  const calls = inParts([['enter_folder'], ...absolute.map((path): Call => ['resolve_path', path])]);
  const resolved = (await shell.call(calls)).slice(1).map(String);
  resolved.forEach((path, index) => {
    const danger = isWithin(path, work) ? undefined : dangerOf(path, root, home);
    if (danger) throw new HostRefused(`The snapshot path ${wanted[index]} ${danger}. Name a narrower one.`);
  });
  const paths = outermost([work, ...resolved]);
  await shell.ask(['save_covered_paths', JSON.stringify({ root, paths } satisfies CoveredPaths)]);
}

export async function coveredPaths(shell: Shell): Promise<CoveredPaths> {
  const [json] = await shell.ask(['print_covered_paths']);
  return JSON.parse(json);
}

function dangerOf(path: string, root: string, home: string): string | undefined {
  if (SYSTEM_FOLDER.test(path) || INSIDE_SYSTEM.test(path)) return 'belongs to the system';
  if (isWithin(home, path)) return 'holds the home folder';
  if (isWithin(root, path) || isWithin(path, root)) return `overlaps Sonde's own folder, ${root}`;
  return undefined;
}
