import { evidentDirection, type Table } from '../../shared/formats/table';
import { type Dimension, levelCount, valueAt } from '../../shared/space/dimension';
import { isCutOff } from '../../shared/study/sample';
import type { Metric } from '../../shared/study/study';
import type { Warning } from '../../shared/study/warnings';
import { counted, formatNumber } from '../../shared/text/quantities';
import { listed } from '../../shared/text/wording';

const LEFT_OUT = ['column-left-out', 'rows-left-out', 'blank-metrics', 'blank-dimensions'];

/** Whether `accountOf` shows the warning, so that it need not be printed again. */
export function isInAccount({ kind }: Warning): boolean {
  return LEFT_OUT.includes(kind);
}

/** What was understood of a table, in one block. */
export function accountOf(path: string, { space, metrics, samples, warnings }: Table): string {
  const cutOff = samples.filter(isCutOff).length;
  const failed = samples.filter(({ status }) => status !== 'ok').length - cutOff;
  const unmeasured = [
    failed && `${formatNumber(failed)} did not run`,
    cutOff && `${formatNumber(cutOff)} had been cut off`,
  ].filter(Boolean);
  const directions = metrics.map(
    ({ name, unit, better }) => `${name}${unit ? ` in ${unit}` : ''} (${better} is better)`,
  );
  return [
    `Read ${path}: ${counted(samples.length, 'configuration')}${unmeasured.length > 0 ? `, of which ${unmeasured.join(' and ')}` : ''}.`,
    `Dimensions: ${listed(space.dimensions.map(describeDimension), '; ')}.`,
    `${metrics.length > 1 ? 'Metrics' : 'Metric'}: ${directions.join('; ')}.`,
    ...warnings.filter(isInAccount).map(({ message }) => message),
  ].join('\n  ');
}

function describeDimension(dimension: Dimension): string {
  if (dimension.kind === 'categories') return `${dimension.name} (${listed(dimension.values.map(String))})`;
  const ends = [0, levelCount(dimension) - 1].map((level) => formatNumber(valueAt(dimension, level) as number));
  return `${dimension.name} (${[...new Set(ends)].join(' to ')}${dimension.unit ? ` ${dimension.unit}` : ''})`;
}

/** For metrics whose direction the user did not give. */
export function directionWarnings(metrics: readonly Metric[]): Warning[] {
  return metrics
    .filter((metric) => !evidentDirection(metric))
    .map(({ name }) => ({
      kind: 'direction-guessed',
      message: `Nothing says which way ${name} is better, so lower is assumed. Settle it with --better ${name}=higher, or lower.`,
    }));
}
