const MASK = '***';
/** A shorter match at the edge of an excerpt is more likely chance than part of a secret. */
const SHORTEST_FRAGMENT = 4;

/** Text in which each secret stands as its name. It can be stored, and read back by a worker that has the secrets. */
export type SealedText = readonly (string | { readonly secret: string })[];

/** Takes a stream chunk by chunk, and gives back what is now safe to show. */
export interface StreamMask {
  push(chunk: string): string;
  end(): string;
}

/** Keeps the values of secrets out of whatever is shown or stored. */
export class Secrets {
  /** Longest first, so that a secret that contains another is hidden whole. */
  private readonly texts: readonly string[];
  private readonly pattern: RegExp;

  constructor(private readonly values: ReadonlyMap<string, string>) {
    this.texts = [...values.values()].filter((text) => text !== '').sort((left, right) => right.length - left.length);
    const choices = this.texts.map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
    this.pattern = new RegExp(`(${choices.join('|') || '(?!)'})`, 'g');
  }

  mask(text: string): string {
    return text.replace(this.pattern, MASK);
  }

  /** For a piece of a longer text, whose edges may cut through a secret. */
  maskExcerpt(text: string): string {
    const masked = this.mask(text);
    const head = this.longestFragment(SHORTEST_FRAGMENT, (secret, length) => masked.startsWith(secret.slice(-length)));
    const tail = this.longestFragment(SHORTEST_FRAGMENT, (secret, length) => masked.endsWith(secret.slice(0, length)));
    return `${head ? MASK : ''}${masked.slice(head, masked.length - tail)}${tail ? MASK : ''}`;
  }

  /** Holds back the end of a chunk for as long as it could be the start of a secret. */
  maskStream(): StreamMask {
    let held = '';
    return {
      push: (chunk) => {
        const text = held + chunk;
        let cut = text.length - this.longestFragment(1, (secret, length) => text.endsWith(secret.slice(0, length)));
        for (const { index, 0: found } of text.matchAll(this.pattern)) {
          if (index < cut && cut < index + found.length) cut = index;
        }
        held = text.slice(cut);
        return this.mask(text.slice(0, cut));
      },
      end: () => this.maskExcerpt(held),
    };
  }

  seal(text: string): SealedText {
    const names = new Map([...this.values].map(([name, value]) => [value, name]));
    return text.split(this.pattern).map((part, index) => (index % 2 ? { secret: names.get(part) as string } : part));
  }

  unseal(sealed: SealedText): string {
    return sealed.map((part) => (typeof part === 'string' ? part : this.values.get(part.secret))).join('');
  }

  private longestFragment(shortest: number, matches: (secret: string, length: number) => boolean): number {
    let longest = 0;
    for (const secret of this.texts) {
      for (let length = Math.max(shortest, longest + 1); length < secret.length; length++) {
        if (matches(secret, length)) longest = length;
      }
    }
    return longest;
  }
}
