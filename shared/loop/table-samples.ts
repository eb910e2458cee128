import { InputError } from '../errors';
import { matching, namesOf } from '../formats/cells/names';
import { configurationsIn, type MissingColumns } from '../formats/configurations';
import { layoutOf } from '../formats/table';
import { isOk, measuredIn, measurementOf, type PlaceOf } from '../formats/tables/layout';
import { completeFrom } from '../space/check-configuration';
import type { Sample } from '../study/sample';
import type { Problem } from '../study/study';
import type { Warning } from '../study/warnings';
import { quote } from '../text/wording';

export interface TableSamples {
  /** One for each row, in order. A configuration may lie outside the space. */
  readonly samples: readonly Sample[];
  /** The line of the file on which each sample's row starts. */
  readonly lines: readonly number[];
  readonly warnings: readonly Warning[];
}

/**
 * A table's rows as samples of a known study, whose dimensions and metrics name the columns. A row that lacks a metric
 * is a failed sample. Throws an InputError for a missing column, or for a cell that is no number where one must be.
 */
export function samplesOfTable(
  text: string,
  fileName: string,
  { space: { dimensions }, metrics: wanted }: Pick<Problem, 'space' | 'metrics'>,
  options: MissingColumns = {},
): TableSamples {
  const request = { fileName, metrics: namesOf(wanted), dimensions: namesOf(dimensions), ignore: [] };
  const layout = text.trim() === '' ? undefined : layoutOf(text, request);
  if (!layout) return { samples: [], lines: [], warnings: [] };
  const { lines, settings, doubts } = layout;
  const placeOf: PlaceOf = (row) => `${fileName}:${lines[row]}`;
  const twin = [...request.metrics, ...request.dimensions].find(
    (wanted) => namesOf([...settings, ...layout.metrics]).filter((name) => name === wanted).length > 1,
  );
  if (twin) throw new InputError(`${fileName} has two columns named ${quote(twin)}. Rename one.`);
  const configurations = configurationsIn(settings, dimensions, lines, fileName, options);
  const metrics = wanted.map(({ name, unit = /_(ns|us|ms|s)$/.exec(name)?.[1] }, at) => {
    const column = measuredIn(layout.metrics[at], layout, placeOf, unit);
    if (unit || !column.unit) return { ...column, name };
    const fix = `Give it one, as in "${name}: {unit: ${column.unit}}"`;
    throw new InputError(
      `${fileName}: ${quote(column.name)} is in ${column.unit}, but the metric has no unit. ${fix}.`,
    );
  });
  const samples = configurations.map((given, row): Sample => {
    const blank = isOk(layout, row) && metrics.find(({ values }) => values[row] === undefined);
    const failure = blank && { message: `Its row has no value of ${blank.name}.` };
    return {
      // A value that the row holds for a dimension that does not exist there is dropped.
      configuration: completeFrom({ ...options.assume, ...given }, {}, dimensions),
      purpose: 'explore',
      round: 0,
      ...measurementOf([row], failure ? [] : metrics, layout),
      ...(failure && { status: 'failed', failure }),
    };
  });
  const used = request.dimensions.flatMap((name) => matching(settings, name));
  const strangers = settings.filter(
    (each) => !used.includes(each) && !doubts?.has(each) && new Set(each.cells).size > 1,
  );
  const warnings = strangers.map(({ name }): Warning => {
    const message = `${fileName}: the column ${quote(name)} varies, but is no dimension or metric of the study, so it is ignored. If it is a setting, keep only the rows with the value that the study runs with.`;
    return { kind: 'column-left-out', message };
  });
  return { samples, lines, warnings: [...layout.warnings, ...warnings] };
}
