/**
 * Records traces whose phases have equal means and different rhythms. `gzip` and `dd` run all along, and are fed the
 * same bytes a second in every phase, at the pace that the schedule sets. The readings are the kernel's, so this
 * needs Linux, and a temporary folder on a disk.
 */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../../shared/errors';
import { Random } from '../../../shared/numerics/random';
import { FAMILIES, scheduleOf, type Visit } from './schedule';

const TRACES = 24;
const AT_ONCE = 4;
const ROWS = 900;
const ROW_SECONDS = 0.05;
const FEED_MS = 10;
const BYTES_PER_MB = 2 ** 20;
const BYTES_A_SECOND = 1.5 * BYTES_PER_MB;
const WARM_UP: Visit = { label: '', rows: 20, pace: () => [1, 1] };

const now = (): number => performance.now() / 1000;

/** CPU seconds, resident megabytes and megabytes written, summed over the processes. */
function countersOf(pids: readonly (number | undefined)[]): number[] {
  const sum = (file: string, pattern: RegExp): number =>
    pids.reduce<number>(
      (total, pid) => total + Number(pattern.exec(readFileSync(`/proc/${pid}/${file}`, 'utf8'))?.[1]),
      0,
    );
  return [
    sum('schedstat', /^(\d+)/) / 1e9,
    sum('status', /^VmRSS:\s+(\d+)/m) / 1024,
    sum('io', /^write_bytes: (\d+)/m) / BYTES_PER_MB,
  ];
}

async function record(visits: readonly Visit[], input: Buffer): Promise<string> {
  const scratch = mkdtempSync(join(tmpdir(), 'sonde-rhythms-'));
  const programs = [
    spawn('gzip', ['-c'], { stdio: ['pipe', 'ignore', 'inherit'] }),
    spawn('dd', [`of=${join(scratch, 'written')}`, 'bs=64k', 'status=none'], { stdio: ['pipe', 'ignore', 'inherit'] }),
  ];
  const pids = programs.map(({ pid }) => pid);
  const lines = ['t,cpu_cores,memory_mb,disk_write_mb_s,label'];
  try {
    await Promise.all(programs.map((program) => once(program, 'spawn')));
    const start = now();
    let [fedAt, readAt, before, rows] = [start, start, countersOf(pids), 0];
    for (const { label, pace, rows: length } of [WARM_UP, ...visits]) {
      for (let row = 0; row < length; row++) {
        const end = start + ++rows * ROW_SECONDS;
        do {
          const time = now();
          pace(time - start).forEach((rate, at) => {
            const bytes = Math.round(rate * BYTES_A_SECOND * (time - fedAt));
            const from = Math.floor(Math.random() * (input.length - bytes));
            programs[at].stdin.write(input.subarray(from, from + bytes));
          });
          fedAt = time;
          await sleep(Math.max(1, Math.min(FEED_MS, 1000 * (end - now()))));
        } while (now() < end);
        const [time, after] = [now(), countersOf(pids)];
        const rate = (at: number): number => (after[at] - before[at]) / (time - readAt);
        const cells = [time - start, rate(0), after[1], rate(2)].map((value) => Number(value.toFixed(3)));
        if (label) lines.push([...cells, label].join());
        [readAt, before] = [time, after];
      }
    }
    for (const { stdin } of programs) stdin.end();
    await Promise.all(programs.map((program) => once(program, 'exit')));
  } finally {
    for (const program of programs) program.kill();
    rmSync(scratch, { recursive: true });
  }
  return `${lines.join('\n')}\n`;
}

async function main(): Promise<void> {
  const [folder, ...rest] = process.argv.slice(2);
  if (!folder || rest.length > 0) throw new Error('Usage: node dist/bench/phases/rhythms/record.js DIR');
  // Node's own program is a large file that every machine has, and parts of it are harder to compress than others.
  const input = readFileSync(process.execPath);
  const lanes = Array.from({ length: AT_ONCE }, async (_, lane) => {
    for (let index = lane; index < TRACES; index += AT_ONCE) {
      const family = FAMILIES[index % FAMILIES.length];
      const half = join(folder, index % 2 === 0 ? 'tuning' : 'held-out');
      mkdirSync(half, { recursive: true });
      const text = await record(scheduleOf(family, ROWS, new Random(index + 1)), input);
      writeFileSync(join(half, `${family}-${String(index + 1).padStart(2, '0')}.csv`), text);
    }
  });
  await Promise.all(lanes);
}

main().catch((error: unknown) => {
  console.error(messageOf(error));
  process.exitCode = 1;
});
