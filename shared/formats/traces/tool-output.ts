import type { Warning } from '../../contracts/warning';
import { counted } from '../../text/quantities';
import { parseNumber } from '../cells/numbers';
import { describeLines } from '../wording';

const SIZES = 'BkMGTP';

/**
 * A reading as a monitoring tool prints it: in any locale, never with thousands separators, and under `--human` with
 * a suffix, which gives KiB. NaN when it is not a number.
 */
export function toolNumber(cell: string | undefined): number {
  const text = cell?.trim().replace(',', '.') ?? '';
  const suffix = /^[\d.]+([%BkMGTP])$/.exec(text)?.[1];
  const value = parseNumber(suffix ? text.slice(0, -1) : text, '.') ?? Number.NaN;
  return suffix && suffix !== '%' ? value * 1024 ** (SIZES.indexOf(suffix) - 1) : value;
}

/** As when the tool was stopped in the middle of a line. */
export function damagedLines(lines: readonly number[]): Warning[] {
  if (lines.length === 0) return [];
  const message = `Left out ${counted(lines.length, 'line')} that did not fit the header: ${describeLines(lines)}.`;
  return [{ kind: 'rows-left-out', message }];
}
