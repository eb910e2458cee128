import { readFileSync } from 'node:fs';
import { unlessMissing } from '../../../files/disk';

interface Mount {
  readonly point: string;
  /** The folder of the filesystem that appears at the mount point. */
  readonly root: string;
  readonly type: string;
  readonly options: readonly string[];
}

/** Linux only: elsewhere the list is empty. */
export function readMounts(encoding: 'utf8' | 'latin1'): Mount[] {
  const lines = unlessMissing(() => readFileSync('/proc/self/mountinfo', encoding).trim().split('\n')) ?? [];
  return lines.map((line) => {
    const fields = line.split(' ').map(unescaped);
    const [type, , options] = fields.slice(fields.indexOf('-') + 1);
    return { root: fields[3], point: fields[4], type, options: options.split(',') };
  });
}

function unescaped(field: string): string {
  return field.replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)));
}
