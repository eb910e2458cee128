import { describeFailure } from '../../../findings/failure-causes';
import { sum } from '../../../numerics/statistics';
import { isNumeric, valueIn } from '../../../space/dimension';
import { WALL_TIME } from '../../../study/cutoff';
import type { SampleRow, StudyData } from '../../page-data';
import { artifactLinks } from '../ui/artifact-links';
import { Signal } from '../ui/controls';
import { type Content, card, element, type Section } from '../ui/dom';
import { badge, type Outcome } from '../ui/parts';
import { CONFIGURATION_COLUMN, type TableColumn, table } from '../ui/table';
import { figure } from '../ui/wording';
import type { ModelView } from '../view/model-view';
import { boundOf, outcomeOf, sampleName } from '../view/sample-words';
import { retriesOf } from './deployments';
import { parallelCard } from './parallel';

/** Where a column for each setting would take more letters than a line of paper has, they all go into one. */
const PAPER_LETTERS = 100;
const GAP_LETTERS = 2;

type Column = TableColumn<SampleRow>;

export function samplesSection(study: StudyData, view: ModelView | undefined): Section | undefined {
  const { model, rows } = study;
  if (rows.length === 0) return undefined;
  const wereChosen = rows.some(({ round }) => round > 0);
  const outcome = (row: SampleRow): Outcome => outcomeOf(row, view?.goal);
  // What was measured comes first, so that a narrow screen shows it.
  const results: Column[] = [
    { title: '#', isNumeric: true, key: ({ number }) => number },
    { title: 'outcome', key: outcome, cell: (row) => badge(outcome(row)) },
    ...model.metrics.map(({ name }) => metricColumn(name)),
  ];
  const settings = model.space.dimensions.map(
    (dimension): Column => ({
      title: dimension.name,
      isNumeric: isNumeric(dimension),
      key: ({ configuration }) => valueIn(configuration, dimension.name),
    }),
  );
  const purpose = withAnyValue(rows, [{ title: 'purpose', key: (row) => (wereChosen ? row.purpose : undefined) }]);
  const details = withAnyValue(rows, [
    { title: 'round', isNumeric: true, key: ({ round }) => round || undefined },
    { title: 'retries', isNumeric: true, key: (row) => retriesOf(row) || undefined },
    measurement('deployed_s', ({ deployedSeconds }) => deployedSeconds),
    measurement('waited_s', ({ waitedSeconds }) => waitedSeconds),
    { title: 'artifacts', key: ({ artifacts }) => artifacts?.length, cell: (row) => artifactLinks(row.artifacts) },
  ]);
  const draw = (): Content => {
    const kept = new Signal(rows);
    return [
      parallelCard(study, view, kept),
      card(
        undefined,
        table('Samples', [...results, ...settings, ...purpose, ...details], rows, {
          kept,
          printed: () => [
            ...results,
            ...(lettersIn(rows, [...results, ...settings, ...purpose]) <= PAPER_LETTERS
              ? settings
              : [CONFIGURATION_COLUMN]),
            ...purpose,
          ],
          below: failureOf,
          choose: view && ((row) => view.trySample(row)),
          nameOf: sampleName,
        }),
      ),
    ];
  };
  return { id: 'samples', title: 'Samples', draw };
}

function lettersIn(rows: readonly SampleRow[], columns: readonly Column[]): number {
  const widthOf = ({ key, cell }: Column): number => {
    const texts = rows
      .map(key)
      .map((value) => (cell && typeof value === 'number' ? figure(value) : String(value ?? '')));
    return GAP_LETTERS + texts.reduce((most, { length }) => Math.max(most, length), 1);
  };
  return sum(columns.map(widthOf));
}

function withAnyValue(rows: readonly SampleRow[], columns: readonly Column[]): Column[] {
  return columns.filter(({ key }) => rows.some((row) => key(row) !== undefined));
}

/** The time of a run that was stopped is a bound, and is shown as one. */
function metricColumn(name: string): Column {
  const isBound = (row: SampleRow): boolean =>
    name === WALL_TIME && row.status !== 'ok' && row.timeoutSeconds !== undefined;
  const column = measurement(name, (row) =>
    isBound(row) ? row.timeoutSeconds : (valueIn(row.metrics, name) as number | undefined),
  );
  return { ...column, cell: (row) => (isBound(row) ? boundOf(row) : column.cell?.(row)) };
}

/** Rounded for reading, with the exact value as its tooltip. */
function measurement(title: string, key: (row: SampleRow) => number | undefined): Column {
  return { title, isNumeric: true, key, cell: (row) => element('span', { title: key(row) }, figure(key(row))) };
}

/** The line that names the error, over the whole message if there is more to it. */
function failureOf({ failure }: SampleRow): Content {
  if (!failure) return undefined;
  const gist = describeFailure(failure);
  const message = failure.message.trim();
  const isWhole = message.split('\n').every((line) => gist.includes(line.trim().replace(/[.:]$/, '')));
  return isWhole ? gist : element('details', {}, element('summary', {}, gist), element('pre', {}, message));
}
