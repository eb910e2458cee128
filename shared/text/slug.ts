const MAX_LENGTH = 40;

/** A name as part of a workflow id or a folder's name. */
export function slug(name: string): string {
  const words = name.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ['study'];
  return [...words.join('-')].slice(0, MAX_LENGTH).join('');
}
