import { valueIn } from '../space/dimension';
import type { Failure, Sample } from '../study/sample';
import type { Problem } from '../study/study';
import { type CsvCell, writeCsv } from './write-csv';

/** What follows the metrics in samples.csv. A table with these columns is known to be Sonde's own. */
export const OUTCOME_COLUMNS = ['status', 'round', 'purpose', 'deployed_s', 'timeout_s', 'failure'] as const;

const TRANSIENT = 'transient: ';

/** The last columns hold every repeat of each metric, separated by spaces. */
export function repeatsColumn(metric: string): string {
  return `${metric}_repeats`;
}

/** A row for each sample, in order. An inactive dimension is blank, and so are the metrics unless the status is `ok`. */
export function samplesCsv(problem: Pick<Problem, 'space' | 'metrics'>, samples: readonly Sample[]): string {
  const dimensions = problem.space.dimensions.map(({ name }) => name);
  const metrics = problem.metrics.map(({ name }) => name);
  const rowOf = (sample: Sample): CsvCell[] => [
    ...dimensions.map((name) => valueIn(sample.configuration, name)),
    ...metrics.map((name) => valueIn(sample.metrics, name)),
    sample.status,
    sample.round,
    sample.purpose,
    sample.deployedSeconds,
    sample.timeoutSeconds,
    sample.failure && failureCell(sample.failure),
    ...metrics.map((name) => repeatsCell(sample, name)),
  ];
  return writeCsv([...dimensions, ...metrics, ...OUTCOME_COLUMNS, ...metrics.map(repeatsColumn)], samples.map(rowOf));
}

function repeatsCell({ repeats }: Sample, metric: string): CsvCell {
  return (Object.hasOwn(repeats, metric) && repeats[metric].join(' ')) || undefined;
}

function failureCell({ message, isTransient }: Failure): CsvCell {
  return `${isTransient ? TRANSIENT : ''}${message.trim().split('\n', 1)[0]}` || undefined;
}

export function parseFailureCell(text: string): Failure {
  return text.startsWith(TRANSIENT) ? { message: text.slice(TRANSIENT.length), isTransient: true } : { message: text };
}
