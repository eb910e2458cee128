const KEY = '$sondeUnreadable';

/** What a workflow is given in place of a payload that its worker cannot decode. */
export function unreadable(reason: string): object {
  return { [KEY]: reason };
}

/** Why one of the values could not be decoded, if that is so. */
export function whyUnreadable(values: readonly unknown[]): string | undefined {
  return values.map((value) => (value as { [KEY]?: string } | null | undefined)?.[KEY]).find(Boolean);
}
