import { eachLine } from '../csv/rows';
import { damagedLines, type TraceFile, type TraceFormat, toolNumber } from './format';
import { checkReadings } from './series';
import { toolTrace } from './timeline';

const HEADER = /^[^\S\n]*r\s+b\s+swpd\s+free\b.*/m;
const LEVELS = /^(r|b|swpd|free|buff|cache|inact|active)$/;

/** What `vmstat` prints, with `-t`, `-w` or `-a` too. */
export const vmstat: TraceFormat = {
  name: 'vmstat',
  recognises: (head) => HEADER.test(head),
  read,
  sums: [
    { resource: 'cpu', add: /^(us|sy|gu)$/ },
    { resource: 'memory', add: /^active$/ },
    { resource: 'memory', subtract: /^(free|buff|cache)$/ },
    { resource: 'disk', add: /^(bi|bo)$/ },
  ],
};

function read(text: string, fileName: string): TraceFile {
  // Under -t the last heading is the time zone, and the only one that is not in lower case.
  const names = (HEADER.exec(text)?.[0] ?? '').split(/\s+/).filter((word) => /^[a-z]+$/.test(word));
  const rows: number[][] = [];
  const stamps: string[] = [];
  const damaged: number[] = [];
  eachLine(text, (content, line) => {
    if (!/^\s*\d/.test(content)) return;
    const cells = content.trim().split(/\s+/);
    const values = cells.slice(0, names.length).map((cell) => toolNumber(cell));
    if (values.length < names.length || values.some(Number.isNaN)) damaged.push(line);
    else {
      checkReadings(rows.push(values) * names.length, fileName);
      stamps.push(cells.slice(names.length).join(' '));
    }
  });
  return { traces: [toolTrace(names, rows, stamps, LEVELS)], warnings: damagedLines(damaged), countsRows: !stamps[0] };
}
