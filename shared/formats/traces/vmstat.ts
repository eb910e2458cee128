import { eachLine } from '../csv/rows';
import { damagedLines, type TraceFile, type TraceFormat, toolNumber } from './format';
import { checkReadings } from './series';
import { timedRows, traceOf } from './timeline';
import { readTimes } from './times';

const HEADER = /^[ \t]*r[ \t]+b[ \t]+swpd[ \t]+free\b.*/m;
/** The other columns are rates, and on the first line they are averages since boot. */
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
  const readings = names.map((): number[] => []);
  const stamps: string[] = [];
  const damaged: number[] = [];
  eachLine(text, (content, line) => {
    if (!/^\s*\d/.test(content)) return;
    const cells = content.trim().split(/\s+/);
    const values = cells.slice(0, names.length).map((cell) => toolNumber(cell));
    if (values.length < names.length || values.some(Number.isNaN)) {
      damaged.push(line);
      return;
    }
    for (const [at, name] of names.entries()) {
      readings[at].push(stamps.length > 0 || LEVELS.test(name) ? values[at] : Number.NaN);
    }
    checkReadings(stamps.push(cells.slice(names.length).join(' ')) * names.length, fileName);
  });
  const t = stamps[0] ? readTimes(stamps).seconds : Float64Array.from(stamps.keys());
  return { traces: [timedRows(traceOf(t, names, readings))], warnings: damagedLines(damaged), countsRows: !stamps[0] };
}
