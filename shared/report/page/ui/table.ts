import { type Configuration, describeConfiguration, type Value } from '../../../space/dimension';
import { counted, formatNumber } from '../../../text/quantities';
import { button, Signal } from './controls';
import { block, type Content, element, fill } from './dom';
import { figure, shorten } from './wording';

const PAGE_ROWS = 25;
const LONGEST_TITLE = 28;

export interface TableColumn<Row> {
  readonly title: string;
  readonly isNumeric?: boolean;
  /** What it sorts by, and shows unless it has a `cell`. */
  key(row: Row): SortKey;
  cell?(row: Row): Content;
}

interface View<Row> {
  readonly sortBy?: TableColumn<Row>;
  readonly direction: 'ascending' | 'descending';
  readonly first: number;
}

export const CONFIGURATION_COLUMN: TableColumn<{ readonly configuration: Configuration }> = {
  title: 'configuration',
  key: ({ configuration }) => describeConfiguration(configuration),
  cell: ({ configuration }) => element('code', {}, describeConfiguration(configuration)),
};

export function numberColumn<Row>(title: string, key: (row: Row) => number): TableColumn<Row> {
  return { title, isNumeric: true, key, cell: (row) => figure(key(row)) };
}

/** Sorts by any column, and shows a page at a time so that it stays quick. */
export function table<Row>(label: string, columns: readonly TableColumn<Row>[], rows: readonly Row[]): HTMLElement {
  const view = new Signal<View<Row>>({ direction: 'ascending', first: 0 });
  const body = element('tbody');
  const rowOf = (row: Row): HTMLElement => element('tr', {}, ...columns.map((column) => cellOf(column, row)));
  view.watch(() => {
    const { sortBy, direction, first } = view.value;
    const sorted = sortBy ? sortedBy(rows, sortBy.key, direction) : rows;
    fill(body, sorted.slice(first, first + PAGE_ROWS).map(rowOf));
  });
  const head = element('thead', {}, element('tr', {}, ...columns.map((column) => headingOf(column, view))));
  return block(
    'stack',
    block('scroll', element('table', { 'aria-label': label }, head, body)),
    rows.length > PAGE_ROWS && pager(view, rows.length),
  );
}

function classOf({ isNumeric }: { readonly isNumeric?: boolean }): string | undefined {
  return isNumeric ? 'number' : undefined;
}

function cellOf<Row>(column: TableColumn<Row>, row: Row): HTMLElement {
  if (column.cell) return element('td', { class: classOf(column) }, column.cell(row));
  const text = String(column.key(row) ?? '');
  return element('td', { class: classOf(column) }, element('span', { class: 'clipped', title: text }, text));
}

function headingOf<Row>(column: TableColumn<Row>, view: Signal<View<Row>>): HTMLElement {
  const sorter = button(shorten(column.title, LONGEST_TITLE), () => {
    const isReversing = view.value.sortBy === column && view.value.direction === 'ascending';
    view.set({ sortBy: column, direction: isReversing ? 'descending' : 'ascending', first: 0 });
  });
  const heading = element('th', { scope: 'col', title: column.title, class: classOf(column) }, sorter);
  view.watch(() => {
    heading.ariaSort = view.value.sortBy === column ? view.value.direction : null;
  });
  return heading;
}

function pager<Row>(view: Signal<View<Row>>, rowCount: number): HTMLElement {
  const turn = (pages: number) => (): void => view.set({ ...view.value, first: view.value.first + pages * PAGE_ROWS });
  const [previous, next] = [button('Previous', turn(-1)), button('Next', turn(1))];
  const place = element('span', { class: 'note', role: 'status' });
  view.watch(() => {
    const { first } = view.value;
    const last = Math.min(first + PAGE_ROWS, rowCount);
    previous.disabled = first === 0;
    next.disabled = last === rowCount;
    fill(place, `${formatNumber(first + 1)} to ${formatNumber(last)} of ${counted(rowCount, 'row')}`);
  });
  return block('row', previous, next, place);
}

export type SortKey = Value | undefined;

/** Numbers by size, and text as people read it ("m2" before "m10"). Blanks come last in either direction. */
export function sortedBy<Row>(
  rows: readonly Row[],
  keyOf: (row: Row) => SortKey,
  direction: 'ascending' | 'descending',
): Row[] {
  const collator = new Intl.Collator('en', { numeric: true });
  const sign = direction === 'ascending' ? 1 : -1;
  return rows.toSorted((leftRow, rightRow) => {
    const [left, right] = [keyOf(leftRow), keyOf(rightRow)];
    if (left === undefined || right === undefined) return Number(left === undefined) - Number(right === undefined);
    if (typeof left === 'number' && typeof right === 'number') return sign * (left - right);
    return sign * collator.compare(String(left), String(right));
  });
}
