import { isNumeric, valueIn } from '../../../space/dimension';
import type { SampleRow, StudyData } from '../../page-data';
import { artifactLinks } from '../ui/artifact-links';
import { type Content, card, element, type Section } from '../ui/dom';
import { badge } from '../ui/parts';
import { type TableColumn, table } from '../ui/table';
import { figure } from '../ui/wording';
import { retriesOf } from './deployments';

type Column = TableColumn<SampleRow>;

export function samplesSection({ model, rows }: StudyData): Section | undefined {
  if (rows.length === 0) return undefined;
  const wereChosen = rows.some(({ round }) => round > 0);
  const columns: Column[] = [
    { title: '#', isNumeric: true, key: ({ number }) => number },
    ...model.space.dimensions.map(
      (dimension): Column => ({
        title: dimension.name,
        isNumeric: isNumeric(dimension),
        key: ({ configuration }) => valueIn(configuration, dimension.name),
      }),
    ),
    ...model.metrics.map(({ name }) =>
      measurement(name, ({ metrics }) => valueIn(metrics, name) as number | undefined),
    ),
    { title: 'status', key: ({ status }) => status, cell: ({ status }) => badge(status) },
    ...withAnyValue(rows, [
      { title: 'round', isNumeric: true, key: ({ round }) => round || undefined },
      { title: 'purpose', key: ({ purpose }) => (wereChosen ? purpose : undefined) },
      { title: 'retries', isNumeric: true, key: (row) => retriesOf(row) || undefined },
      measurement('deployed_s', ({ deployedSeconds }) => deployedSeconds),
      { title: 'artifacts', key: ({ artifacts }) => artifacts?.length, cell: (row) => artifactLinks(row.artifacts) },
      { title: 'failure', key: ({ failure }) => failure?.message, cell: failureOf },
    ]),
  ];
  return { id: 'samples', title: 'Samples', draw: () => card(undefined, table('Samples', columns, rows)) };
}

function withAnyValue(rows: readonly SampleRow[], columns: readonly Column[]): Column[] {
  return columns.filter(({ key }) => rows.some((row) => key(row) !== undefined));
}

/** Rounded for reading, with the exact value as its tooltip. */
function measurement(title: string, key: (row: SampleRow) => number | undefined): Column {
  return { title, isNumeric: true, key, cell: (row) => element('span', { title: key(row) }, figure(key(row))) };
}

function failureOf({ failure }: SampleRow): Content {
  if (!failure) return undefined;
  const [firstLine] = failure.message.trim().split('\n', 1);
  return element('details', {}, element('summary', {}, firstLine), element('pre', {}, failure.message));
}
