import pLimit from 'p-limit';
import { CappedLog } from '../../shared/deployment/capped-log';
import type { Secrets, StreamMask } from '../../shared/deployment/secrets';
import { PIECE_LENGTH } from '../../shared/deployment/secrets';
import { LOG_TAIL_BYTES } from '../hosts/host';
import type { StepLog, Store } from '../store/store';

const SAVE_INTERVAL_MS = 500;
const EXCERPT_LENGTH = 1500;
const EXCERPT_LINES = 15;

type Stream = 'stdout' | 'stderr';

/** Which attempt of which step a log belongs to. */
export type LogKey = Omit<StepLog, 'text'>;

/** The last lines of a masked text, for a failure's message. */
export function lastLines(text: string): string {
  return text.trimEnd().slice(-EXCERPT_LENGTH).split('\n').slice(-EXCERPT_LINES).join('\n');
}

/** What one attempt prints: masked, capped, and saved as it comes so that it can be followed. */
export class Transcript {
  private readonly log = new CappedLog();
  private readonly masks: Record<Stream, StreamMask>;
  private readonly ends = { stdout: '', stderr: '' };
  private timer?: NodeJS.Timeout;
  private readonly saves = pLimit(1);

  constructor(
    private readonly store: Store,
    readonly key: LogKey,
    secrets: Secrets,
  ) {
    this.masks = { stdout: secrets.maskStream(), stderr: secrets.maskStream() };
  }

  readonly write = (stream: Stream, chunk: string): void => {
    this.keep(stream, this.masks[stream].push(chunk));
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      // A store that is busy now must not fail the step, and the whole log is saved again at its end.
      this.save().catch(() => undefined);
    }, SAVE_INTERVAL_MS);
  };

  /** The end of stderr; of stdout when stderr is empty. */
  get excerpt(): string {
    return lastLines(this.ends.stderr) || lastLines(this.ends.stdout);
  }

  /** Ends the log, with `remark` when there is one. */
  end(remark?: string): void {
    clearTimeout(this.timer);
    for (const stream of ['stdout', 'stderr'] as const) this.keep(stream, this.masks[stream].end());
    if (remark) this.remark(remark);
  }

  /** Adds a line of Sonde's own, which must be masked already. */
  remark(text: string): void {
    this.log.append(`${/[^\n]/.test(this.log.text.slice(-1)) ? '\n' : ''}[sonde: ${text}]\n`);
  }

  /** Saves go one at a time, so that an older text never replaces a newer. */
  save(): Promise<void> {
    return this.saves(() => this.store.logs.put({ ...this.key, text: this.log.text }));
  }

  private keep(stream: Stream, masked: string): void {
    this.log.append(masked);
    this.ends[stream] = (this.ends[stream] + masked).slice(-2 * EXCERPT_LENGTH);
  }
}

/** Where the host has cut a log, its first characters may be too little of a secret to recognise, so they are left out. */
export function maskedLog(log: string, secrets: Secrets): string {
  return secrets.mask(log, Buffer.byteLength(log) >= LOG_TAIL_BYTES ? PIECE_LENGTH : 0);
}
