import { posix } from 'node:path';
import { groupBy } from '../../../shared/numerics/vectors';
import { isWithin, outermost } from '../../files/disk';
import { type Host, HostLost, HostRefused } from '../host';
import { GRACE_SECONDS } from '../job-rules';
import { type Changes, changesBetween, type Listing, type ListingEntry, parentOf, parseListing } from './listing';
import { type Call, inParts, type Word } from './session';
import { BULK_TIMEOUT_MS, type Shell } from './shell';

/** The id of the snapshot that a layer is made from. No step has it. */
const LAYER_ID = '#layer';
/** Keeps a command line well under the system's limit, even with long paths. */
const PATHS_PER_COMMAND = 256;
/** A restore removes whatever is new, so it may never be given one of these whole. */
const SYSTEM_FOLDER =
  /^(\/(etc|home|media|mnt|root|run|tmp|dev\/shm|usr(\/(s?bin|lib\w*|share))?|var(\/(lib|log|run|tmp))?|s?bin|lib\w*))?$/;
const INSIDE_SYSTEM = /^\/(proc|sys|boot|dev(?!\/shm\/))(\/|$)|\/\.ssh(\/|$)/;

/**
 * The host keeps one copy of the covered paths, and a listing of them as they were when it was made.
 * A snapshot or a restore compares that listing with a new one, and copies only the differences.
 * A layer is that copy and its listing, set aside as hard links.
 */
export function snapshotsOn(
  shell: Shell,
): Pick<Host, 'hasSnapshot' | 'snapshot' | 'restore' | 'saveLayer' | 'rollBack'> {
  const hasSnapshot = async (id: string): Promise<boolean> => (await shell.ask(['print_snapshot_id']))[0] === id;
  const snapshot = async (id: string): Promise<void> => {
    try {
      await takeSnapshot(shell, id);
    } catch (error) {
      if (!(error instanceof HostLost)) await shell.ask(['resume_processes']);
      throw error;
    }
  };
  return {
    hasSnapshot,
    snapshot,
    async restore(id) {
      if (!(await hasSnapshot(id))) throw new HostLost(`The host no longer has the snapshot "${id}".`);
      await restoreSnapshot(shell);
    },
    async saveLayer(layer) {
      if ((await shell.ask(['print_layer', layer]))[0] !== '') return;
      await snapshot(LAYER_ID);
      await callLocked(shell, [['save_layer', layer]]);
    },
    async rollBack(layer, keptPorts) {
      await callLocked(shell, [
        ['stop_processes', '', GRACE_SECONDS],
        ['forget_jobs'],
        ['keep_ports_given', ...keptPorts],
        ['load_layer', layer, LAYER_ID],
      ]);
      await restoreSnapshot(shell);
      // The restored files have new stamps. Noting them spares the next snapshot and the next restore a copy of each.
      const { live } = await listPaths(shell, (await coveredPaths(shell)).paths);
      await callLocked(shell, [commitCall(LAYER_ID, live), ['save_layer_listing', layer]]);
    },
  };
}

/** Pauses the host's processes, and lists the paths as they are and as their copies are. */
async function listPaths(shell: Shell, paths: readonly string[]): Promise<{ live: Listing[]; copies?: Listing[] }> {
  const [saved, time, inodes, ...printed] = await callLocked(shell, [
    ...paths.map((path): Call => ['check_path', path]),
    ['pause_processes'],
    ...inParts([['print_saved_listing'], ['print_time'], ['list_mapped_inodes'], ...paths.map(listPath)]),
  ]);
  const blindSpots = { listedAtSeconds: Number(String(time)), mappedInodes: new Set(String(inodes).split('\n')) };
  const live = paths.map((path, index) => parseListing(printed[index], path, blindSpots));
  return { live, copies: parseSaved(saved) };
}

function commitCall(id: string, listings: readonly Listing[]): Call {
  return ['commit_snapshot', id, JSON.stringify(listings.map((listing) => [...listing]))];
}

async function takeSnapshot(shell: Shell, id: string): Promise<void> {
  const { root, paths } = await coveredPaths(shell);
  const { live, copies } = await listPaths(shell, paths);
  await callLocked(shell, [
    ['begin_snapshot'],
    ...paths.flatMap((path, index): Call[] => {
      const copy = copyOf(root, index);
      if (copies) return copyCalls(changesBetween(copies[index], live[index]), path, copy);
      // Without a listing, nothing is known of what an interrupted snapshot left.
      return [['remove_paths', copy], ...copyCalls(changesBetween(new Map(), live[index]), path, copy)];
    }),
    commitCall(id, live),
  ]);
}

async function restoreSnapshot(shell: Shell): Promise<void> {
  const { root, paths } = await coveredPaths(shell);
  const checks = paths.flatMap((path): Call[] => [
    ['check_path', path],
    ['unlock_path', path],
  ]);
  const [saved, ...printed] = await callLocked(shell, [
    ...checks,
    ...inParts([['print_saved_listing'], ...paths.map(listPath)]),
  ]);
  const calls = (parseSaved(saved) ?? []).flatMap((wanted, index) => {
    const changes = changesBetween(parseListing(printed[index], paths[index]), wanted);
    return [...copyCalls(changes, copyOf(root, index), paths[index]), ...attributeCalls(changes, paths[index])];
  });
  await callLocked(shell, [...checks, ...calls]);
}

function callLocked(shell: Shell, calls: readonly Call[]): Promise<readonly Buffer[]> {
  return shell.call([['enter_folder'], ['lock_snapshot'], ...calls], { timeoutMs: BULK_TIMEOUT_MS });
}

function listPath(path: string): Call {
  return ['list_path', path];
}

function copyOf(root: string, index: number): string {
  return `${root}/snapshot/copy/${index}`;
}

function parseSaved(json: Buffer): Listing[] | undefined {
  if (json.length === 0) return undefined;
  return (JSON.parse(String(json)) as [string, ListingEntry][][]).map((entries) => new Map(entries));
}

function copyCalls({ remove, copy }: Changes, from: string, to: string): Call[] {
  const removals = inBatches(remove).map((batch): Call => ['remove_paths', ...under(to, batch)]);
  if (copy[0] === '') return [...removals, ['make_parent', to], ['copy_paths', from, to]];
  const copies = grouped(copy, parentOf).map(
    (batch): Call => ['copy_paths', ...under(from, batch), ...under(to, [`${parentOf(batch[0])}/`])],
  );
  return [...removals, ...copies];
}

function attributeCalls({ folders }: Changes, top: string): Call[] {
  return grouped(folders, ([, { owner, permissions }]) => `${owner} ${permissions}`).map((batch) => {
    const [, { owner, permissions }] = batch[0];
    const paths = batch.map(([path]) => path);
    // With fewer than five digits, GNU chmod leaves a folder's set-group-id bit alone.
    return ['set_attributes', owner, permissions.toString(8).padStart(5, '0'), ...under(top, paths)];
  });
}

function under(top: string, paths: readonly string[]): Word[] {
  return paths.map((path) => Buffer.concat([Buffer.from(top), Buffer.from(path, 'latin1')]));
}

/** In batches that each have one key. */
function grouped<Item>(items: readonly Item[], keyOf: (item: Item) => string): Item[][] {
  return [...groupBy(items, keyOf).values()].flatMap(inBatches);
}

function inBatches<Item>(items: readonly Item[]): Item[][] {
  return Array.from({ length: Math.ceil(items.length / PATHS_PER_COMMAND) }, (_, index) =>
    items.slice(index * PATHS_PER_COMMAND, (index + 1) * PATHS_PER_COMMAND),
  );
}

/** What snapshots cover, the working directory included. */
interface CoveredPaths {
  /** The replica's own folder. */
  readonly root: string;
  /** Absolute and without links. None is inside another. */
  readonly paths: readonly string[];
}

/** Resolves what snapshots cover before any step can move a link, and refuses what a restore could ruin. */
export async function saveCoveredPaths(shell: Shell, wanted: readonly string[]): Promise<void> {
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

async function coveredPaths(shell: Shell): Promise<CoveredPaths> {
  const [json] = await shell.ask(['print_covered_paths']);
  return JSON.parse(json);
}

function dangerOf(path: string, root: string, home: string): string | undefined {
  if (SYSTEM_FOLDER.test(path) || INSIDE_SYSTEM.test(path)) return 'belongs to the system';
  if (isWithin(home, path)) return 'holds the home folder';
  if (isWithin(root, path) || isWithin(path, root)) return `overlaps Sonde's own folder, ${root}`;
  return undefined;
}
