import type { Warning } from '../../study/warnings';
import { counted } from '../../text/quantities';
import { type DecimalMark, parseNumber } from '../cells/numbers';
import { describeLines } from '../wording';

const SIZES = 'BkMGTP';

/** A reading as a tool prints it in any locale; under `--human` its suffix gives KiB. NaN when it is not a number. */
export function toolNumber(cell: string | undefined, mark: DecimalMark = '.'): number {
  const text = cell?.trim() ?? '';
  const suffix = /^[\d.,]+([%BkMGTP])$/.exec(text)?.[1];
  const value = parseNumber(suffix ? text.slice(0, -1) : text, mark) ?? Number.NaN;
  return suffix && suffix !== '%' ? value * 1024 ** (SIZES.indexOf(suffix) - 1) : value;
}

/** For a tool's CSV, which may have been through a spreadsheet and gained thousands separators. */
export function decimalMarkOf(text: string, delimiter: string): DecimalMark {
  return delimiter !== ',' && /\d,\d\d?\b/.test(text) ? ',' : '.';
}

/** As when the tool was stopped in the middle of a line. */
export function damagedLines(lines: readonly number[]): Warning[] {
  if (lines.length === 0) return [];
  const message = `Left out ${counted(lines.length, 'line')} that did not fit the header: ${describeLines(lines)}.`;
  return [{ kind: 'rows-left-out', message }];
}
