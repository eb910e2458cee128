import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { writeCsv } from '../../shared/formats/csv/write';
import { formatNumber } from '../../shared/text/quantities';
import type { Trial } from './accuracy';
import { printHeading, printRow } from './print';
import { adjustedRandIndex } from './scores';
import { joined, readSet } from './traces';

const JOINED_TRACES = 2500;
const SONDE = join(__dirname, '..', '..', 'cli', 'main.js');

/** The real command on a CSV file, from starting the embedded server to writing every result. */
export function timeMillionRows({ folder }: Trial): void {
  const { t, columns, truth } = joined(readSet(folder, 'recorded'), JOINED_TRACES);
  const scratch = mkdtempSync(join(tmpdir(), 'sonde-bench-'));
  try {
    const rows = Array.from(t, (time, row) => [time, ...columns.map(({ values }) => values[row])]);
    writeFileSync(join(scratch, 'trace.csv'), writeCsv(['t', ...columns.map(({ name }) => name)], rows));
    const env = Object.fromEntries(
      Object.entries(process.env).filter(([name]) => !/^(TEMPORAL_|SONDE_(?!TEMPORAL_BIN))/.test(name)),
    );
    const command = ['--require', join(__dirname, 'report-memory.js'), SONDE, 'phases', 'trace.csv', '--out', 'out'];
    const startMs = performance.now();
    const { status, stderr } = spawnSync(process.execPath, command, { cwd: scratch, env, encoding: 'utf8' });
    const seconds = (performance.now() - startMs) / 1000;
    if (status !== 0) throw new Error(`sonde phases failed:\n${stderr}`);
    const lines = readFileSync(join(scratch, 'out', 'labels.csv'), 'utf8')
      .trim()
      .split('\n')
      .slice(1);
    const index = adjustedRandIndex(
      lines.map((line) => line.split(',')[2]),
      truth,
    );
    const megabytes = (Number(stderr.match(/peak_kib=(\d+)/)?.[1]) * 1024) / 1e6;
    printHeading('`sonde phases`, end to end, k not given', ['Rows', 'Seconds', 'Peak memory, MB', 'ARI']);
    printRow(formatNumber(t.length), formatNumber(seconds), formatNumber(megabytes), index);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
