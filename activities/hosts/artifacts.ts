import { ARTIFACT_LIMITS, type LeftOut } from '../../shared/deployment/artifacts';
import { type Host, readShellFiles } from './host';

const SCRIPT = readShellFiles(__dirname, 'artifacts');
const JOB_ID = 'sonde.artifacts';
/** What one pattern's braces may stand for. Each pair multiplies it. */
const MOST_ALTERNATIVES = 256;

export interface FetchedFile {
  /** Relative to the working directory. */
  readonly path: string;
  readonly content: Buffer;
}

export interface Fetched {
  readonly files: readonly FetchedFile[];
  readonly leftOut: readonly LeftOut[];
  /** The patterns that matched nothing. */
  readonly unmatched: readonly string[];
}

interface Match {
  readonly pattern: string;
  readonly path: string;
  readonly bytes: number;
  readonly isLink: boolean;
}

/** Reads the files that the patterns match in the host's working directory, as far as they fit in `mostBytes`. */
export async function fetchArtifacts(
  host: Host,
  patterns: readonly string[],
  mostBytes: number,
  signal?: AbortSignal,
): Promise<Fetched> {
  const searches = patterns.flatMap((pattern) =>
    alternativesOf(pattern).map((each) => ({ pattern, parts: asParts(each) })),
  );
  const listing = await call(
    host,
    ['list_files', ARTIFACT_LIMITS.files, ...searches.map(({ parts }) => parts)],
    signal,
  );
  const matches = parseListing(
    listing,
    searches.map(({ pattern }) => pattern),
  );
  const { chosen, leftOut } = choose(matches, mostBytes);
  const wanted = chosen.flatMap(({ bytes, path }) => [bytes, `./${path}`]);
  const printed = chosen.length > 0 ? (await call(host, ['print_files', ...wanted], signal)).split(',') : [];
  const files: FetchedFile[] = [];
  for (const [index, { path, bytes }] of chosen.entries()) {
    const content = Buffer.from(printed[index], 'base64');
    if (content.length === bytes) files.push({ path, content });
    else leftOut.push({ path, reason: 'unreadable' });
  }
  const matched = new Set(matches.map(({ pattern }) => pattern));
  return { files, leftOut, unmatched: patterns.filter((pattern) => !matched.has(pattern)) };
}

/** `*.{svg,log}` gives `*.svg` and `*.log`, since a POSIX shell knows no braces. */
function alternativesOf(pattern: string): string[] {
  // The text between braces is at the odd places.
  const pieces = pattern.split(/\{([^{}]*,[^{}]*)\}/).map((piece, index) => (index % 2 ? piece.split(',') : [piece]));
  if (pieces.reduce((count, { length }) => count * length, 1) > MOST_ALTERNATIVES) {
    throw new Error(`the braces in ${JSON.stringify(pattern)} stand for more than ${MOST_ALTERNATIVES} patterns`);
  }
  return pieces.reduce((starts, ends) => starts.flatMap((start) => ends.map((end) => start + end)));
}

/** As `walk` takes it. A folder stands for all that it holds, so a last `**` adds nothing. */
function asParts(pattern: string): string {
  const parts = pattern.split('/').filter((part) => part !== '' && part !== '.');
  const needed = parts.filter((part, index) => part !== '**' || (parts[index + 1] ?? '**') !== '**');
  return needed.map((part) => `${part}/`).join('');
}

function parseListing(listing: string, patterns: readonly string[]): Match[] {
  return [...listing.matchAll(/(\d+)\0([^\0]*)\0\.\/([^\0]+)\0/g)].map(([, index, details, path]) => ({
    pattern: patterns[Number(index)],
    path,
    // `ls -ln` gives the mode, the number of links, the owner, the group and then the size.
    bytes: Number(details.split(/\s+/)[4] ?? 0),
    isLink: details.startsWith('l'),
  }));
}

/** Earlier patterns come first. A file that does not fit leaves its room to smaller ones. */
function choose(matches: readonly Match[], mostBytes: number): { chosen: Match[]; leftOut: LeftOut[] } {
  const chosen: Match[] = [];
  const leftOut: LeftOut[] = [];
  let room = mostBytes;
  for (const match of new Map(matches.map((each) => [each.path, each])).values()) {
    const { path, bytes, isLink } = match;
    if (chosen.length + leftOut.length === ARTIFACT_LIMITS.files) {
      leftOut.push({ path, reason: 'too-many' });
      break;
    }
    if (isLink || bytes > room) {
      leftOut.push({ path, reason: isLink ? 'link' : 'too-large' });
    } else {
      chosen.push(match);
      room -= bytes;
    }
  }
  return { chosen, leftOut };
}

async function call(host: Host, words: readonly (string | number)[], signal?: AbortSignal): Promise<string> {
  const output = { stdout: '', stderr: '' };
  const onOutput = (stream: keyof typeof output, text: string): void => {
    output[stream] += text;
  };
  const job = { id: JOB_ID, command: ['sh', '-c', SCRIPT, 'sonde', ...words.map(String)], env: {} };
  const timeoutMs = ARTIFACT_LIMITS.minutes * 60_000;
  const { ending, exitStatus } = await host.run(job, { signal, timeoutMs, onOutput });
  if (ending === 'timeout') throw new Error(`it took more than ${ARTIFACT_LIMITS.minutes} minutes`);
  if (exitStatus === 0) return output.stdout;
  throw new Error(output.stderr.trim().split('\n').at(-1) || `the host's shell exited with status ${exitStatus}`);
}
