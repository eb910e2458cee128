import type { StepLog } from '../../activities/store/store';
import { unseenPart } from '../../shared/deployment/capped-log';
import { tell } from './print';

/** Shows the new lines of growing logs on stderr, each after the name of its step. */
export class LiveLogs {
  private readonly followed = new Map<string, { readonly shown: string; readonly unfinishedLine: string }>();

  /** Of two versions of one log, the later in the list counts. */
  show(logs: readonly StepLog[]): void {
    for (const [label, { text }] of new Map(logs.map((log) => [labelOf(log), log]))) {
      const shown = text.slice(0, text.lastIndexOf('\n') + 1);
      tellLines(label, unseenPart(this.followed.get(label)?.shown ?? '', shown));
      this.followed.set(label, { shown, unfinishedLine: text.slice(shown.length) });
    }
  }

  close(): void {
    for (const [label, { unfinishedLine }] of this.followed) tellLines(label, unfinishedLine);
  }
}

function labelOf({ step, attempt }: StepLog): string {
  return attempt === 1 ? step : `${step} (attempt ${attempt})`;
}

function tellLines(label: string, text: string): void {
  if (text === '') return;
  const lines = text.replace(/\r?\n$/, '').split(/\r\n?|\n/);
  tell(lines.map((line) => `${label} | ${line}`).join('\n'));
}
