export interface ListingEntry {
  readonly isFolder: boolean;
  readonly permissions: number;
  readonly owner: string;
  readonly hasHardLinks: boolean;
  /** It differs after any change to the file, and is missing when a change could go unseen. */
  readonly stamp?: string;
}

/**
 * A tree, parents first. A path is '' for the top and '/a/b' below it.
 * Its characters are bytes (latin1), since a file's name need not be UTF-8.
 */
export type Listing = ReadonlyMap<string, ListingEntry>;

/** What could hide a change that comes after the listing. */
interface BlindSpots {
  readonly listedAtSeconds: number;
  readonly mappedInodes: ReadonlySet<string>;
}

/** What makes one tree the same as another. A folder in `remove` or `copy` stands for all that is in it. */
export interface Changes {
  readonly remove: readonly string[];
  readonly copy: readonly string[];
  /** Folders that need their owner and permissions set afterwards. */
  readonly folders: readonly (readonly [string, ListingEntry])[];
}

const TYPE_BITS = 0o170000;
const FOLDER_TYPE = 0o040000;

/** Reads what `list_path` printed for `top`. */
export function parseListing(printed: Buffer, top: string, blindSpots?: BlindSpots): Listing {
  const records = printed.toString('latin1').split('//\n').slice(0, -1);
  const topLength = Buffer.byteLength(top);
  return new Map(
    records.map((record) => {
      const [hexMode, owner, links, inode, size, changedSeconds, changedAt, ...name] = record.split('|');
      const mode = Number.parseInt(hexMode, 16);
      const isFolder = (mode & TYPE_BITS) === FOLDER_TYPE;
      // Where times have whole seconds only, a second change within the same one leaves no trace.
      const isCoarse = !/\.\d*[1-9]/.test(changedAt);
      const isRecent = blindSpots !== undefined && Number(changedSeconds) >= blindSpots.listedAtSeconds - 2;
      const isBlind = (isCoarse && isRecent) || blindSpots?.mappedInodes.has(inode);
      const stamp = isBlind ? undefined : [hexMode, inode, size, changedAt].join(' ');
      const entry = {
        isFolder,
        permissions: mode & ~TYPE_BITS,
        owner,
        hasHardLinks: !isFolder && links !== '1',
        stamp,
      };
      return [name.join('|').slice(topLength), entry];
    }),
  );
}

export function parentOf(path: string): string {
  return path.slice(0, path.lastIndexOf('/'));
}

export function changesBetween(present: Listing, wanted: Listing): Changes {
  const kept = keptPaths(present, wanted);
  const topmostChanges = (listing: Listing): string[] =>
    [...listing.keys()].filter((path) => !kept.has(path) && (path === '' || kept.has(parentOf(path))));
  const copy = topmostChanges(wanted);
  const folders = [...wanted].filter(([path, { isFolder, owner, permissions }]) => {
    const current = kept.has(path) ? present.get(path) : undefined;
    return isFolder && (current?.owner !== owner || current.permissions !== permissions);
  });
  // What is to be copied is removed too, so that a copy that was cut short can be repeated.
  return { remove: [...new Set([...topmostChanges(present), ...copy])], copy, folders };
}

function keptPaths(present: Listing, wanted: Listing): Set<string> {
  const kept = new Set<string>();
  for (const [path, entry] of wanted) {
    if ((path === '' || kept.has(parentOf(path))) && isSame(entry, present.get(path))) kept.add(path);
  }
  // `cp` keeps hard links only among the files that it is given at once.
  const breaksHardLinks = [...wanted].some(([path, entry]) => entry.hasHardLinks && !kept.has(path));
  return breaksHardLinks ? new Set(kept.has('') ? [''] : []) : kept;
}

function isSame(entry: ListingEntry, other: ListingEntry | undefined): boolean {
  if (entry.isFolder) return other?.isFolder === true;
  return entry.stamp !== undefined && entry.stamp === other?.stamp;
}
