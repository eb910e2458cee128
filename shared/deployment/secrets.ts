import { InputError } from '../errors';

const MASK = '***';
/** Any run of this many characters of a secret is hidden. Shorter runs would too often be ordinary text. */
export const PIECE_LENGTH = 6;
const FILTER_SIZE = 1 << 16;

/** How programs quote a value: not at all, as `set -x` does, in JSON and in a URL. Stored text refers to these by position. */
const SPELLINGS: readonly ((value: string) => string)[] = [
  (value) => value,
  (value) => value.replaceAll("'", "'\\''"),
  (value) => JSON.stringify(value).slice(1, -1),
  (value) => new URLSearchParams({ '': value }).toString().slice(1).replaceAll('+', '%20'),
];

/** A place in one spelling of a secret. */
interface Origin {
  readonly secret: string;
  readonly spelling: number;
  readonly start: number;
}

/** `checksum` is that of the whole secret, since the same place in a changed one would hold other text. */
type SealedPiece = Origin & { readonly length: number; readonly checksum: number };

/** Text in which each secret stands as its name. It can be stored, and read back by a worker that has the secrets. */
export type SealedText = readonly (string | { readonly secret: string } | SealedPiece)[];

/** Takes a stream chunk by chunk, and gives back what is now safe to show. */
export interface StreamMask {
  push(chunk: string): string;
  end(): string;
}

type Span = [start: number, end: number];

/**
 * Keeps secrets out of whatever is shown or stored. It looks for pieces, not for whole values, because scripts cut,
 * split and prefix what they print. No piece spans lines, so text may safely be cut at a line's end before it is masked.
 */
export class Secrets {
  private readonly pieces = new Map<string, Origin>();
  /** Of the pieces, longest first. A secret or a line of one that is shorter than PIECE_LENGTH is a piece as it is. */
  private readonly lengths: readonly number[];
  /** Rules out most places in a text without making a string of them. */
  private readonly filter = new Uint8Array(FILTER_SIZE);

  constructor(private readonly values: ReadonlyMap<string, string>) {
    for (const [secret, value] of values) {
      for (const [spelling, spell] of SPELLINGS.entries()) this.addPieces(spell(value), secret, spelling);
    }
    this.lengths = [...new Set([...this.pieces.keys()].map(({ length }) => length))].sort((a, b) => b - a);
  }

  /** With `start` and `end`, it gives only that part, and still recognises a secret that they cut through. */
  mask(text: string, start = 0, end = text.length): string {
    return this.masked(text, start, end).text;
  }

  /** Whether that part of the text lies within what is plainly a secret, and not within a chance match of a short one. */
  covers(text: string, start: number, end: number): boolean {
    return this.spansIn(text).some(([from, to]) => from <= start && end <= to && to - from >= PIECE_LENGTH);
  }

  /** Holds back the end of an unfinished line for as long as it could be the start of a piece. */
  maskStream(): StreamMask {
    if (this.pieces.size === 0) return { push: (chunk) => chunk, end: () => '' };
    let text = '';
    let shown = 0;
    let isInMask = false;
    const showUpTo = (end: number): string => {
      if (end <= shown) return '';
      const part = this.masked(text, shown, end, isInMask);
      isInMask = part.endsInMask;
      shown = Math.min(end, PIECE_LENGTH);
      text = text.slice(end - shown);
      return part.text;
    };
    return {
      push: (chunk) => {
        text += chunk;
        return showUpTo(Math.max(text.lastIndexOf('\n') + 1, text.length - PIECE_LENGTH + 1));
      },
      end: () => showUpTo(text.length),
    };
  }

  seal(text: string): SealedText {
    const [longest] = [...this.values]
      .filter(([, value]) => value !== '' && text.includes(value))
      .sort(([, left], [, right]) => right.length - left.length);
    if (!longest) return this.sealPieces(text);
    const [secret, value] = longest;
    return text.split(value).flatMap((part, index) => [...(index > 0 ? [{ secret }] : []), ...this.seal(part)]);
  }

  unseal(sealed: SealedText): string {
    const textOf = (part: SealedText[number]): string => {
      if (typeof part === 'string') return part;
      const value = this.values.get(part.secret);
      if (!value) throw new InputError(`the secret ${part.secret} is not set. Set it in the worker's environment.`);
      if (!('start' in part)) return value;
      if (checksumOf(value) === part.checksum) return SPELLINGS[part.spelling](value).substr(part.start, part.length);
      throw new InputError(`the secret ${part.secret} has changed since a step used part of it. Set it as it was.`);
    };
    return sealed.map(textOf).join('');
  }

  private addPieces(spelled: string, secret: string, spelling: number): void {
    for (const { 0: line, index } of spelled.matchAll(/\S(?:[^\r\n]*\S)?/g)) {
      const length = Math.min(line.length, PIECE_LENGTH);
      // A line such as "}" tells nothing, and masking it everywhere would garble a log.
      if (length < PIECE_LENGTH && line !== spelled.trim() && !/[\p{L}\p{N}]/u.test(line)) continue;
      for (let offset = 0; offset + length <= line.length; offset++) {
        const piece = line.slice(offset, offset + length);
        if (!this.pieces.has(piece)) this.pieces.set(piece, { secret, spelling, start: index + offset });
        this.filter[slotOf(piece, 0, length)] = 1;
      }
    }
  }

  /** The longest piece that starts there. */
  private pieceAt(text: string, index: number): string | undefined {
    for (const length of this.lengths) {
      if (index + length > text.length || !this.filter[slotOf(text, index, length)]) continue;
      const piece = text.slice(index, index + length);
      if (this.pieces.has(piece)) return piece;
    }
    return undefined;
  }

  /** In order, with those that touch joined. */
  private spansIn(text: string): Span[] {
    const spans: Span[] = [];
    for (let index = 0; this.pieces.size > 0 && index < text.length; index++) {
      const piece = this.pieceAt(text, index);
      if (!piece) continue;
      const last = spans.at(-1);
      if (last && index <= last[1]) last[1] = Math.max(last[1], index + piece.length);
      else spans.push([index, index + piece.length]);
    }
    return spans;
  }

  private masked(text: string, start: number, end: number, isInMask = false): { text: string; endsInMask: boolean } {
    let shown = '';
    let position = start;
    for (const [from, to] of this.spansIn(text).filter(([from, to]) => from < end && to > start)) {
      if (!(isInMask && from <= start)) shown += text.slice(position, from) + MASK;
      position = to;
    }
    return { text: shown + text.slice(position, end), endsInMask: position >= end };
  }

  private sealPieces(text: string): SealedText {
    const parts: SealedText[number][] = [];
    let position = 0;
    for (let index = 0; this.pieces.size > 0 && index < text.length; index = Math.max(index + 1, position)) {
      const origin = this.pieces.get(this.pieceAt(text, index) ?? '');
      if (!origin) continue;
      const value = this.values.get(origin.secret) as string;
      const spelled = SPELLINGS[origin.spelling](value);
      let length = 1;
      while (index + length < text.length && text[index + length] === spelled[origin.start + length]) length++;
      parts.push(text.slice(position, index), { ...origin, length, checksum: checksumOf(value) });
      position = index + length;
    }
    return [...parts, text.slice(position)];
  }
}

function slotOf(text: string, index: number, length: number): number {
  const [first, middle, last] = [index, index + (length >> 1), index + length - 1];
  return (1021 * text.charCodeAt(first) + 61 * text.charCodeAt(middle) + text.charCodeAt(last)) % FILTER_SIZE;
}

/** One byte: enough to notice a change, and too little to find the secret by. */
function checksumOf(value: string): number {
  return [...value].reduce((sum, character) => (31 * sum + character.charCodeAt(0)) % 251, 0);
}

/** The end of a text that is not masked yet. A word that the cut would split is left out, since it may be a secret. */
export function unmaskedEnd(text: string, length: number): string {
  return text.length < length ? text : text.slice(-length).replace(/^\S*/, '');
}
