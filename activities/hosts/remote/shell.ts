import pLimit from 'p-limit';
import pRetry, { AbortError } from 'p-retry';
import { messageOf } from '../../../shared/errors';
import { HostLost, HostRefused } from '../host';
import { type Call, type Connect, lineOf, type Reply, readLibrary, ShellSession } from './session';

const LIBRARY = readLibrary('folder', 'processes', 'memory-kills', 'jobs', 'snapshots', 'network', 'counters');
// The exit statuses of `lost` and `refuse` in library/folder.sh.
const LOST_STATUS = 69;
const REFUSED_STATUS = 78;
const ANSWER_TIMEOUT_MS = 120_000;
const IDLE_MS = 60_000;
const RECONNECTION = { retries: Number.POSITIVE_INFINITY, minTimeout: 100, maxTimeout: 5000 };

/** For calls whose time grows with the size of the files. */
export const BULK_TIMEOUT_MS = 6 * 3_600_000;

interface ShellSettings {
  /** Names the host in messages. */
  readonly label: string;
  readonly connect: Connect;
  /** The replica's folder is `name` inside `parent`. */
  readonly folder: { readonly parent?: string; readonly name: string };
  /** How long the host may be out of reach before it counts as lost. */
  readonly lostAfterMs: number;
}

export interface CallOptions {
  readonly timeoutMs?: number;
  readonly lostAfterMs?: number;
  /** Stops the waiting for a host that is out of reach. A call that is under way runs to its end. */
  readonly signal?: AbortSignal;
}

/** Calls the library on a host. Every function there may be repeated, so a dropped connection only costs time. */
export class Shell {
  private session?: ShellSession;
  private readonly queue = pLimit(1);
  private idleTimer?: NodeJS.Timeout;
  private isClosed = false;
  /** The wait for a lost host is not repeated by each of the calls that follow. */
  private isLost = false;

  constructor(private readonly settings: ShellSettings) {}

  /** Returns what the calls printed, in parts. */
  async call(calls: readonly Call[], options: CallOptions = {}): Promise<readonly Buffer[]> {
    const { status, parts, stderr } = await this.queue(() => this.sendUntilLost(calls, options));
    if (status === 0) return parts;
    const message = `${this.settings.label}: ${stderr.trim() || `${calls[0][0]} failed with status ${status}`}`;
    if (status === LOST_STATUS) throw new HostLost(message);
    throw status === REFUSED_STATUS ? new HostRefused(message) : new Error(message);
  }

  /** One call in the replica's folder, which must still be there. */
  async ask(call: Call, options?: CallOptions): Promise<string[]> {
    return (await this.call([['enter_folder'], call], options)).map(String);
  }

  close(): void {
    this.isClosed = true;
    clearTimeout(this.idleTimer);
    this.session?.close();
  }

  private sendUntilLost(calls: readonly Call[], options: CallOptions): Promise<Reply> {
    const { timeoutMs = ANSWER_TIMEOUT_MS, lostAfterMs = this.settings.lostAfterMs, signal } = options;
    let deadlineMs: number | undefined;
    const attempt = (): Promise<Reply> =>
      this.send(calls, timeoutMs).catch((error) => {
        if (this.isClosed || error instanceof HostLost || error instanceof HostRefused) throw new AbortError(error);
        // The time counts from the first failure, since a call may rightly have run for hours before that.
        deadlineMs ??= Date.now() + lostAfterMs;
        this.isLost ||= Date.now() >= deadlineMs;
        const message = `${this.settings.label} cannot be reached: ${messageOf(error)}`;
        throw this.isLost ? new AbortError(new HostLost(message)) : new Error(message);
      });
    return pRetry(attempt, { ...RECONNECTION, signal });
  }

  private async send(calls: readonly Call[], timeoutMs: number): Promise<Reply> {
    clearTimeout(this.idleTimer);
    const session = this.session?.isOpen ? this.session : await this.startSession();
    const reply = await session.request(calls, timeoutMs);
    this.isLost = false;
    // An idle shell is closed, since another worker may destroy the host without this one hearing of it.
    this.idleTimer = setTimeout(() => session.close(), IDLE_MS).unref();
    return reply;
  }

  private async startSession(): Promise<ShellSession> {
    const { connect, folder } = this.settings;
    const session = new ShellSession(await connect());
    this.session = session;
    if (this.isClosed) session.close();
    await session.load(`${LIBRARY}${lineOf(['locate_folder', folder.parent ?? '', folder.name])}`, ANSWER_TIMEOUT_MS);
    return session;
  }
}
