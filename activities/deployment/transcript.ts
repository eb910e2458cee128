import { CappedLog } from '../../shared/deployment/capped-log';
import type { Secrets, StreamMask } from '../../shared/deployment/secrets';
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
  private saving: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly store: Store,
    private readonly key: LogKey,
    secrets: Secrets,
  ) {
    this.masks = { stdout: secrets.maskStream(), stderr: secrets.maskStream() };
  }

  readonly write = (stream: Stream, chunk: string): void => {
    this.keep(stream, this.masks[stream].push(chunk));
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      // A store that is busy now must not fail the step, and `close` saves everything again.
      this.saving = this.saving.then(() => this.save()).catch(() => undefined);
    }, SAVE_INTERVAL_MS);
  };

  /** The end of stderr; of stdout when stderr is empty. */
  get excerpt(): string {
    return lastLines(this.ends.stderr) || lastLines(this.ends.stdout);
  }

  /** Saves the log, ending with `remark` when there is one. */
  async close(remark?: string): Promise<void> {
    clearTimeout(this.timer);
    for (const stream of ['stdout', 'stderr'] as const) this.keep(stream, this.masks[stream].end());
    if (remark) this.log.append(`${/[^\n]$/.test(this.log.text.slice(-1)) ? '\n' : ''}[sonde: ${remark}]\n`);
    await this.saving;
    await this.save();
  }

  private keep(stream: Stream, masked: string): void {
    this.log.append(masked);
    this.ends[stream] = (this.ends[stream] + masked).slice(-2 * EXCERPT_LENGTH);
  }

  private save(): Promise<void> {
    return this.store.logs.put({ ...this.key, text: this.log.text });
  }
}
