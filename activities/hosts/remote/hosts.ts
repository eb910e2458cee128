import type { Store } from '../../store/store';
import type { Host, HostRequest, Source, SourceFile } from '../host';
import { GRACE_SECONDS } from '../job-rules';
import { tagsOf } from '../provisioning';
import { counterReader } from './counters';
import { jobsOn } from './jobs';
import { networkOn } from './network';
import type { Call, Connect } from './session';
import { BULK_TIMEOUT_MS, type CallOptions, Shell } from './shell';
import { saveCoveredPaths, snapshotsOn } from './snapshots';

/** How long a host may be out of reach before it counts as lost. */
export const LOST_AFTER_MS = 60_000;
/** The block size of `put_bytes`. */
const BLOCK_BYTES = 512 * 1024;
const MOST_CALLS_PER_REQUEST = 200;

/** How to get to a host that exists. */
export interface Route {
  readonly request: HostRequest;
  readonly address: string;
  readonly connect: Connect;
  /** The folder that holds the replica's own. */
  readonly folder?: string;
}

/** Makes a Host of anything that can run `sh`. It keeps one shell for each. */
export class RemoteHosts {
  private readonly shells = new Map<string, Shell>();
  private readonly clearings = new Map<string, Promise<unknown>>();

  constructor(
    private readonly store: Store,
    private readonly lostAfterMs: number = LOST_AFTER_MS,
  ) {}

  /** Makes the replica's folder and sends the study's files. Safe to repeat. */
  async prepare(route: Route, source: Source, signal: AbortSignal): Promise<Host> {
    signal.throwIfAborted();
    const shell = this.shellTo(route);
    const tags = JSON.stringify(tagsOf(route.request, this.store));
    await shell.call([['check_tools'], ['make_folder', tags]], { signal });
    await saveCoveredPaths(shell, route.request.snapshotPaths);
    await upload(shell, await source.files(), signal);
    return hostOn(shell, route);
  }

  async open(route: Route): Promise<Host> {
    const shell = this.shellTo(route);
    await shell.call([['enter_folder']]);
    return hostOn(shell, route);
  }

  /** Ends the replica's processes and removes its folder, on a machine that stays. */
  async clear(route: Route, options?: CallOptions): Promise<void> {
    const { name } = route.request;
    // Two calls at once share one removal, since the first to finish closes the shell.
    const clearing =
      this.clearings.get(name) ??
      this.shellTo(route)
        .call([['remove_folder', GRACE_SECONDS]], { timeoutMs: BULK_TIMEOUT_MS, ...options })
        .finally(() => {
          this.clearings.delete(name);
          this.disconnect(name);
        });
    this.clearings.set(name, clearing);
    await clearing;
  }

  disconnect(hostName: string): void {
    this.shells.get(hostName)?.close();
    this.shells.delete(hostName);
  }

  close(): void {
    for (const hostName of this.shells.keys()) this.disconnect(hostName);
  }

  private shellTo({ request: { name }, address, connect, folder }: Route): Shell {
    const shell =
      this.shells.get(name) ??
      new Shell({
        label: `The host ${name} at ${address}`,
        connect,
        folder: { parent: folder, name: `${name}.${this.store.id.slice(0, 8)}` },
        lostAfterMs: this.lostAfterMs,
      });
    this.shells.set(name, shell);
    return shell;
  }
}

function hostOn(shell: Shell, { request, address }: Route): Host {
  return {
    address,
    ...jobsOn(shell, { SONDE_HOST: request.name, SONDE_ADDRESS: address }, request.withheldNames ?? []),
    ...networkOn(shell),
    ...snapshotsOn(shell),
    readCounters: counterReader(async () => (await shell.ask(['print_counters']))[0]),
  };
}

/** Small files travel together, and a large one in blocks. */
async function upload(shell: Shell, files: readonly SourceFile[], signal: AbortSignal): Promise<void> {
  let calls: Call[] = [];
  let bytes = 0;
  const flush = async (): Promise<void> => {
    signal.throwIfAborted();
    await shell.call([['enter_folder'], ...calls], { signal });
    calls = [];
    bytes = 0;
  };
  for (const { path, content, isExecutable } of files) {
    if (path.split('/').some((name) => name === '' || name === '..')) {
      throw new Error(`The file "${path}" would land outside SONDE_SOURCE.`);
    }
    for (let block = 0; block === 0 || block * BLOCK_BYTES < content.length; block++) {
      const piece = Buffer.from(content.subarray(block * BLOCK_BYTES, (block + 1) * BLOCK_BYTES));
      calls.push(['put_bytes', path, block, piece.toString('base64')]);
      bytes += piece.length;
      if (bytes >= BLOCK_BYTES || calls.length >= MOST_CALLS_PER_REQUEST) await flush();
    }
    if (isExecutable) calls.push(['make_executable', path]);
  }
  await flush();
}
