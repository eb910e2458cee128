import { execFileSync } from 'node:child_process';
import { statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { formatBytes } from '../../shared/limits';
import { markdownRow, markdownTable } from '../markdown';
import { withScratchFolder } from '../rig';
import { type BenchFile, FILES } from './files';
import type { Reading } from './read-one';

const ROW_COUNTS = [100_000, 1_000_000];

function measure({ title, kind, write }: BenchFile, rowCount: number, file: string): string[] {
  writeFileSync(file, write(rowCount));
  // Through a shell that forks, since a direct child's peak memory would start at this process's.
  const command = ['-c', '"$@"; exit $?', 'sh', process.execPath, path.join(__dirname, 'read-one.js'), kind, file];
  const reading = JSON.parse(execFileSync('sh', command, { encoding: 'utf8' })) as Reading;
  if (reading.rowCount !== rowCount) throw new Error(`${title}: read ${reading.rowCount} rows of ${rowCount}.`);
  return [formatBytes(statSync(file).size), `${reading.cpuSeconds.toFixed(2)} s`, `${reading.peakMib.toFixed(0)} MiB`];
}

/** Prints a Markdown table. An argument keeps only the files whose titles hold it. */
function main(filter = ''): Promise<void> {
  const columns = ROW_COUNTS.flatMap((count) => [`${count.toLocaleString('en-US')} rows`, 'CPU', 'Peak memory']);
  console.log(markdownTable(['File', ...columns]));
  return withScratchFolder(async (folder) => {
    for (const file of FILES.filter(({ title }) => title.includes(filter))) {
      const cells = ROW_COUNTS.flatMap((count) => measure(file, count, path.join(folder, 'data')));
      console.log(markdownRow([file.title, ...cells]));
    }
  });
}

void main(process.argv[2]);
