import { readTable, readTraces } from '../../activities/files/read';

export interface Reading {
  readonly rowCount: number;
  readonly cpuSeconds: number;
  readonly peakMib: number;
}

/** Runs as a process of its own, so that its peak memory is this file's alone. */
async function main([kind, file]: readonly string[]): Promise<void> {
  const before = process.cpuUsage();
  const rowCount =
    kind === 'table' ? (await readTable(file)).samples.length : (await readTraces(file)).traces[0].t.length;
  const { user, system } = process.cpuUsage(before);
  const reading: Reading = {
    rowCount,
    cpuSeconds: (user + system) / 1e6,
    peakMib: process.resourceUsage().maxRSS / 1024,
  };
  console.log(JSON.stringify(reading));
}

void main(process.argv.slice(2));
