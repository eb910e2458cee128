import { Random } from '../../shared/numerics/random';

const START_SECONDS = 1_900_000_000;
const RESOURCES = ['cpu', 'memory', 'disk', 'network'];

export interface BenchFile {
  readonly title: string;
  readonly kind: 'trace' | 'table';
  /** A trace has four readings in each row. */
  write(rowCount: number): string;
}

function lines(rowCount: number, lineAt: (row: number, reading: () => string) => string): string {
  const random = new Random(1, 'formats');
  const reading = (): string => (random.below(10_000) / 100).toFixed(2);
  return Array.from({ length: rowCount }, (_, row) => lineAt(row, reading)).join('\n');
}

function isoTime(row: number): string {
  return new Date(1000 * (START_SECONDS + row)).toISOString();
}

export const FILES: readonly BenchFile[] = [
  {
    title: 'CSV, epoch seconds',
    kind: 'trace',
    write: (count) =>
      `t,${RESOURCES}\n${lines(count, (row, reading) => `${START_SECONDS + row},${RESOURCES.map(reading)}`)}`,
  },
  {
    title: 'CSV, dates and decimal commas',
    kind: 'trace',
    write: (count) =>
      `time;${RESOURCES.join(';')}\r\n` +
      lines(count, (row, reading) => `${isoTime(row)};${RESOURCES.map(reading).join(';').replaceAll('.', ',')}\r`),
  },
  {
    title: 'CSV, long',
    kind: 'trace',
    write: (count) =>
      `t,series,value\n${lines(count, (row, reading) => RESOURCES.map((name) => `${row},${name},${reading()}`).join('\n'))}`,
  },
  {
    title: 'sar',
    kind: 'trace',
    write: (count) =>
      `17:46:39  CPU  %user  %nice  %system  %idle\n${lines(count, (row, reading) => `${isoTime(row).slice(11, 19)}  all  ${RESOURCES.map(reading).join('  ')}`)}`,
  },
  {
    title: 'Prometheus JSON',
    kind: 'trace',
    write: (count) => {
      const values = lines(count, (row, reading) => `${row === 0 ? '' : ','}[${START_SECONDS + row},"${reading()}"]`);
      const result = RESOURCES.map((name) => `{"metric":{"__name__":"${name}"},"values":[${values}]}`);
      return `{"status":"success","data":{"resultType":"matrix","result":[${result}]}}`;
    },
  },
  {
    title: 'Table, three dimensions',
    kind: 'table',
    write: (count) =>
      `threads,codec,size,time\n${lines(count, (row, reading) => `${row % 100},c${Math.floor(row / 100) % 10},${Math.floor(row / 1000)},${reading()}`)}`,
  },
];
