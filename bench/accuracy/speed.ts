import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { writeCsv } from '../../shared/formats/csv/write';
import { markdownTable } from '../markdown';
import type { Section } from './page';
import type { Subject } from './subjects';

const CLI = join(__dirname, '../../cli/main.js');
const ROUND = join(__dirname, 'one-round.js');

/** Each in a process of its own, start-up included, so that its memory is its own too. */
export function measureSpeed(subjects: readonly Subject[]): Section {
  const largest = subjects.reduce((most, next) =>
    next.table.samples.length > most.table.samples.length ? next : most,
  );
  const folder = mkdtempSync(join(tmpdir(), 'sonde-bench-'));
  try {
    const table = join(folder, 'table.csv');
    writeFileSync(table, csvOf(largest));
    const simulation = (budget: number): string[] => [
      CLI,
      'simulate',
      table,
      '--budget',
      `${budget}`,
      '--out',
      join(folder, `${budget}`),
    ];
    const rows = [
      ['One round at 300 samples, 10 dimensions, 10⁶ configurations', ...usageOf([ROUND, '4'], folder)],
      ['The same, 10⁹ configurations', ...usageOf([ROUND, '8'], folder)],
      [`\`sonde simulate\` on ${largest.name}, budget 300`, ...usageOf(simulation(300), folder)],
      ['The same, budget 2,000', ...usageOf(simulation(2000), folder)],
    ];
    const machine = `${cpus().length} cores of ${cpus()[0].model}, Node ${process.versions.node}.`;
    return { paragraphs: [markdownTable(['Work', 'Elapsed', 'CPU', 'Peak memory'], rows), machine] };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function csvOf({ table }: Subject): string {
  const header = [...table.space.dimensions, ...table.metrics].map(({ name }) => name);
  const rows = table.samples.map(({ configuration, metrics }) =>
    header.map((name) => configuration[name] ?? metrics[name]),
  );
  return writeCsv(header, rows);
}

function usageOf(args: readonly string[], folder: string): string[] {
  const [hook, report] = [join(folder, 'hook.js'), join(folder, 'usage.json')];
  writeFileSync(
    hook,
    `process.on('exit', () => require('fs').writeFileSync(${JSON.stringify(report)}, JSON.stringify(process.resourceUsage())));`,
  );
  const startMs = performance.now();
  execFileSync(process.execPath, ['--require', hook, ...args], { stdio: 'pipe' });
  const seconds = (performance.now() - startMs) / 1000;
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(readFileSync(report, 'utf8')) as NodeJS.ResourceUsage;
  return [
    `${seconds.toFixed(1)} s`,
    `${((userCPUTime + systemCPUTime) / 1e6).toFixed(1)} s`,
    `${Math.round(maxRSS / 1024)} MB`,
  ];
}
