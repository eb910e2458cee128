import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { tolerating } from '../../files/disk';
import { NAMED_LINES_BYTES } from '../conventions';

/** At most the last `limitBytes` of a file. Empty when a script removed it, or left something else in its place. */
export function endOf(file: string, limitBytes: number): Buffer {
  const flags = constants.O_RDONLY | constants.O_NONBLOCK;
  const descriptor = tolerating(['ENOENT', 'EACCES', 'ENXIO'], () => openSync(file, flags));
  if (descriptor === undefined) return Buffer.alloc(0);
  try {
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) return Buffer.alloc(0);
    const buffer = Buffer.allocUnsafe(Math.min(stats.size, limitBytes));
    return buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, stats.size - buffer.length));
  } finally {
    closeSync(descriptor);
  }
}

/** What a job wrote to SONDE_OUTPUT or SONDE_METRICS. Of a huge file, the last whole lines. */
export function namedLinesIn(file: string): string {
  const bytes = endOf(file, NAMED_LINES_BYTES);
  if (bytes.length < NAMED_LINES_BYTES) return bytes.toString();
  return bytes.includes('\n') ? bytes.subarray(bytes.indexOf('\n') + 1).toString() : '';
}
