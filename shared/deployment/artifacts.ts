import { formatBytes } from '../limits';
import type { Warning } from '../study/warnings';
import { counted, formatNumber } from '../text/quantities';

/** Of one attempt of one step. Its replicas share the bytes evenly, which bounds what a worker holds in memory. */
export const ARTIFACT_LIMITS = { bytes: 64 * 2 ** 20, files: 1000, minutes: 10 } as const;

/** The folder of the results that holds the artifacts. */
export const ARTIFACTS_FOLDER = 'artifacts';

/** Something that a pattern matched, and that was not kept. */
export interface LeftOut {
  readonly path: string;
  readonly reason: keyof typeof REASONS;
}

/** What was kept of one replica's step at one moment. Secrets are masked in all of it. */
export interface Collection {
  readonly deploymentId: string;
  /** Such as `worker[2].bench`. */
  readonly step: string;
  /** The attempt that had just ended, as a folder's name: `worker[2].bench.attempt-1`. */
  readonly attempt: string;
  /** The replica's name. Absent in a study that has only one. */
  readonly folder?: string;
  readonly atMs: number;
  readonly paths: readonly string[];
  readonly leftOut: readonly LeftOut[];
  /** The patterns that matched nothing. */
  readonly unmatched: readonly string[];
  /** Why the collecting broke off. */
  readonly error?: string;
}

/** One kept file: the one at `index` in its collection's `paths`. */
export interface PlacedArtifact {
  /** Inside its deployment's folder. */
  readonly path: string;
  readonly collection: Collection;
  readonly index: number;
}

/**
 * Gives each file of one deployment a path of its own. What a step left last keeps the path that it had on its host.
 * What an earlier attempt left goes into a folder named after that attempt, and so does a file whose path is taken.
 */
export function placeArtifacts(collections: readonly Collection[]): PlacedArtifact[] {
  const newestFirst = collections.toSorted((left, right) => right.atMs - left.atMs);
  const isLast = (collection: Collection): boolean =>
    newestFirst.find(({ step }) => step === collection.step) === collection;
  const taken = new TakenPaths();
  return [...newestFirst.filter(isLast), ...newestFirst.filter((each) => !isLast(each))].flatMap((collection) => {
    const { folder, attempt, paths } = collection;
    const first = isLast(collection) ? 0 : 1;
    return paths.map((path, index) => {
      for (let choice = first; ; choice++) {
        const parent = choice === 0 ? folder : choice === 1 ? attempt : `${attempt}.${choice}`;
        const placed = parent ? `${parent}/${path}` : path;
        if (taken.claim(placed)) return { path: placed, collection, index };
      }
    });
  });
}

/** It ignores case, as the disk of a Mac does. */
class TakenPaths {
  private readonly files = new Set<string>();
  private readonly folders = new Set<string>();

  claim(path: string): boolean {
    const file = path.toLowerCase();
    const parents = parentsOf(file);
    if (this.folders.has(file) || [file, ...parents].some((each) => this.files.has(each))) return false;
    this.files.add(file);
    for (const parent of parents) this.folders.add(parent);
    return true;
  }
}

/** `a/b/c` gives `a` and `a/b`. */
export function parentsOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

/** Each continues a sentence that names a file. */
const REASONS = {
  'too-large': `did not fit in the ${formatBytes(ARTIFACT_LIMITS.bytes)} that a step may keep, which its replicas share. Compress it, or keep less.`,
  'too-many': `and all after it are past the ${formatNumber(ARTIFACT_LIMITS.files)} files that a step may keep. Pack them into one archive.`,
  link: 'is a link, and Sonde follows none. Name the file itself, or have the step copy it into its folder.',
  secret: 'holds part of a secret, and is not UTF-8 text in which that could be masked.',
  unreadable: 'could not be read. It must be readable by the user who runs the steps, and have a name in UTF-8.',
} as const;

/** One warning for each cause, however many deployments it struck. `numbers` gives each deployment's by its id. */
export function artifactWarnings(collections: readonly Collection[], numbers: ReadonlyMap<string, number>): Warning[] {
  const numberOf = ({ deploymentId }: Collection): number => numbers.get(deploymentId) as number;
  const inOrder = collections
    .filter(({ deploymentId }) => numbers.has(deploymentId))
    .sort((left, right) => numberOf(left) - numberOf(right));
  const warn = (sentenceOf: (collection: Collection) => string | undefined): Warning[] => {
    const struck = inOrder.filter((collection) => sentenceOf(collection) !== undefined);
    if (struck.length === 0) return [];
    const others = new Set(struck.map(numberOf)).size - 1;
    const elsewhere = others > 0 ? ` This also happened in ${counted(others, 'other deployment')}.` : '';
    const message = `Not all artifacts of ${struck[0].step} were kept in deployment ${numberOf(struck[0])}: ${sentenceOf(struck[0])}${elsewhere}`;
    return [{ kind: 'artifacts-left-out', message }];
  };
  return [
    ...Object.entries(REASONS).flatMap(([cause, explanation]) =>
      warn(({ leftOut }) => {
        const [first, ...rest] = leftOut.filter(({ reason }) => reason === cause);
        const more = rest.length > 0 ? ` The same holds for ${counted(rest.length, 'more file')}.` : '';
        return first && `${JSON.stringify(first.path)} ${explanation}${more}`;
      }),
    ),
    ...warn(({ error }) => error && `collecting them failed (${error}).`),
    ...unmatchedWarnings(inOrder.filter(({ error }) => error === undefined)),
  ];
}

/** A pattern such as `core.*` rightly matches only now and then, so only one that never did is named. */
function unmatchedWarnings(collections: readonly Collection[]): Warning[] {
  const never = new Map<string, readonly string[]>();
  for (const { step, unmatched } of collections) {
    const name = step.replace(/\[\d+\]/, '');
    const stillUnmatched = (never.get(name) ?? unmatched).filter((pattern) => unmatched.includes(pattern));
    never.set(name, stillUnmatched);
  }
  return [...never]
    .filter(([, patterns]) => patterns.length > 0)
    .map(([step, patterns]) => ({
      kind: 'artifacts-not-found',
      message: `No file ever matched ${patterns.map((pattern) => JSON.stringify(pattern)).join(' or ')} in the artifacts of ${step}. A pattern starts from the step's working directory, and can hold no variable.`,
    }));
}
