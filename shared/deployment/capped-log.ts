const HEAD_LENGTH = 64 * 1024;
const TAIL_LENGTH = 192 * 1024;
/** How much of what was shown is looked for in a later version of a log. */
const ANCHOR_LENGTH = 1024;

/** Keeps the start and the end of a text of any length, and says how much it left out between them. */
export class CappedLog {
  private head = '';
  private tail = '';
  private length = 0;

  append(text: string): void {
    const room = HEAD_LENGTH - this.head.length;
    this.head += text.slice(0, room);
    this.tail += text.slice(room);
    this.length += text.length;
    if (this.tail.length > 2 * TAIL_LENGTH) this.tail = this.tail.slice(-TAIL_LENGTH);
  }

  get text(): string {
    const leftOut = this.length - HEAD_LENGTH - TAIL_LENGTH;
    if (leftOut <= 0) return this.head + this.tail;
    const notice = `[sonde: this log is capped; ${leftOut.toLocaleString('en-US')} characters are left out here]`;
    return `${this.head}\n${notice}\n${this.tail.slice(-TAIL_LENGTH)}`;
  }
}

/** What a reader who has seen `earlier` has not seen of `later`, when the log may have dropped text meanwhile. */
export function unseenPart(earlier: string, later: string): string {
  if (later.startsWith(earlier)) return later.slice(earlier.length);
  const anchor = earlier.slice(-ANCHOR_LENGTH);
  const position = later.lastIndexOf(anchor);
  if (position >= 0) return later.slice(position + anchor.length);
  return later.startsWith(earlier.slice(0, HEAD_LENGTH)) ? later.slice(HEAD_LENGTH) : later;
}
