const MAX_READABLE_LENGTH = 24;

/** Such as `worker[2].install`. */
export function stepName(replica: string, stepId: string): string {
  return `${replica}.${stepId}`;
}

/** What a reader would recognise of `text`, as part of a DNS label. It is not unique. */
export function dnsPart(text: string): string {
  const plain = text.toLowerCase().replace(/[^a-z0-9]+/g, '-');
  return plain.slice(0, MAX_READABLE_LENGTH).replace(/^-|-$/g, '');
}
