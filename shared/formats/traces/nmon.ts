import { eachLine } from '../csv/rows';
import { damagedLines, type TraceFile, type TraceFormat, toolNumber } from './format';
import { SeriesSet } from './series';
import { readTimes } from './times';

const SNAPSHOT = /^T\d+$/;
/** Partitions and the devices built on them repeat what whole disks already count. */
const WHOLE_DISKS = /^DISK(READ|WRITE)\d*\.((sd|vd|xvd|hd|dasd)[a-z]+|nvme\d+n\d+|mmcblk\d+|hdisk\d+)$/;

/** What `nmon -f` writes, sorted or not. A column is named `SECTION.heading`. */
export const nmon: TraceFormat = {
  name: 'nmon',
  recognises: (head) => /^AAA,\w+,/m.test(head) && /^AAA,(progname|version|host),/m.test(head),
  read,
  sums: [
    { resource: 'cpu', add: /^CPU_ALL\.(User|Sys)%$/ },
    { resource: 'memory', add: /^MEM\.memtotal$/, subtract: /^MEM\.(memfree|cached|buffers)$/, scale: 1024 },
    { resource: 'memory', add: /^MEM\.Real total\(MB\)$/, subtract: /^MEM\.Real free\(MB\)$/, scale: 1024 },
    { resource: 'disk', add: WHOLE_DISKS },
    { resource: 'disk', add: /^DISK(READ|WRITE)\d*\.(?<device>.*)/ },
    { resource: 'network', add: /^NET\./ },
  ],
};

function read(text: string, fileName: string): TraceFile {
  const series = new SeriesSet(fileName);
  const damaged: number[] = [];
  // Files that were joined each number their snapshots from T0001.
  for (const recording of text.split(/^(?=AAA,progname,)/m)) addRecording(recording, series, damaged);
  return series.toFile(damagedLines(damaged));
}

function addRecording(text: string, series: SeriesSet, damaged: number[]): void {
  const host = /^AAA,host,([^,\s]*)/m.exec(text)?.[1] ?? '';
  const snapshots = [...text.matchAll(/^ZZZZ,(T\d+),([^,\n]+),([^,\s]+)/gm)];
  const { seconds } = readTimes(snapshots.map(([, , time, date]) => `${date} ${time}`));
  const secondsOf = new Map(snapshots.map(([, id], at) => [id, seconds[at]]));
  const names = new Map<string, string[]>();
  eachLine(text, (content, line) => {
    const [section, tag, ...cells] = content.trim().split(',');
    if (tag === undefined || /^(AAA|BBB|ZZZZ|TOP|UARG)/.test(section)) return;
    if (!SNAPSHOT.test(tag)) {
      const headings = cells.map((heading) => heading && `${section}.${heading.trim()}`);
      names.set(section, headings);
      return;
    }
    const time = secondsOf.get(tag) ?? Number.NaN;
    if (Number.isNaN(time)) damaged.push(line);
    else
      for (const [at, name] of names.get(section)?.entries() ?? [])
        if (name) series.add(host, name, time, toolNumber(cells[at]));
  });
}
