import { type Configuration, describeConfiguration, type Value } from '../../../space/dimension';
import { counted, formatNumber } from '../../../text/quantities';
import { button, Signal } from './controls';
import { block, type Content, element, fill } from './dom';
import { whenPrinting } from './printing';
import { figure, shortenApart } from './wording';

const PAGE_ROWS = 25;
const LONGEST_TITLE = 28;
const SHORT_TITLE = 8;
const FEW_COLUMNS = 7;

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

interface TableOptions<Row> {
  /** The rows that the reader's filter keeps. Paper has them all. */
  readonly kept?: Signal<readonly Row[]>;
  /** The columns for paper, which cannot be scrolled. */
  printed?(): readonly TableColumn<Row>[];
  /** What goes under a row, across the whole table. */
  below?(row: Row): Content;
  /** Puts a row into the what-if form. */
  choose?(row: Row): void;
  nameOf?(row: Row): string;
}

/** Sorts by any column, and shows a page at a time so that it stays quick. Paper gets every row. */
export function table<Row>(
  label: string,
  columns: readonly TableColumn<Row>[],
  rows: readonly Row[],
  options: TableOptions<Row> = {},
): HTMLElement {
  const { kept = new Signal(rows), below } = options;
  const view = new Signal<View<Row>>({ direction: 'ascending', first: 0 });
  kept.onChange(() => view.set({ ...view.value, first: 0 }));
  const inOrder = (some: readonly Row[]): readonly Row[] =>
    view.value.sortBy ? sortedBy(some, view.value.sortBy.key, view.value.direction) : some;
  const body = element('tbody');
  view.watch(() => {
    const page = inOrder(kept.value).slice(view.value.first, view.value.first + PAGE_ROWS);
    fill(
      body,
      page.map((row) => linesOf(row, columns, options)),
    );
  });
  const titles = shortenApart(
    columns.map(({ title }) => title),
    LONGEST_TITLE,
  );
  const headings = columns.map((column, at) => headingOf(column, titles[at], view));
  const head = headOf([options.choose && element('th', { scope: 'col', 'aria-label': 'What if' }), headings]);
  const forPaper = (printed: readonly TableColumn<Row>[]): HTMLElement =>
    element(
      'table',
      { 'aria-label': label },
      headOf(printed.map((column) => paperHeadingOf(column, printed.length))),
      element(
        'tbody',
        {},
        inOrder(rows).map((row) => linesOf(row, printed, { below })),
      ),
    );
  return block(
    'stack',
    block(
      'stack screen-only',
      block('scroll', element('table', { 'aria-label': label }, head, body)),
      rows.length > PAGE_ROWS && pager(view, kept),
    ),
    whenPrinting(() => forPaper(options.printed?.() ?? columns)),
  );
}

/** Among many columns a long title is turned on its side, so that its column can be as narrow as its values. */
function paperHeadingOf<Row>(column: TableColumn<Row>, columnCount: number): HTMLElement {
  const isTurned = columnCount > FEW_COLUMNS && column.title.length > SHORT_TITLE;
  const title = element('span', { class: isTurned ? 'turned' : undefined }, column.title);
  return element('th', { scope: 'col', class: classOf(column) }, title);
}

function headOf(headings: Content): HTMLElement {
  return element('thead', {}, element('tr', {}, headings));
}

function linesOf<Row>(
  row: Row,
  columns: readonly TableColumn<Row>[],
  { below, choose, nameOf }: TableOptions<Row>,
): Content {
  const label = `Try ${nameOf?.(row).toLowerCase() ?? 'this'} in the form`;
  const chooser =
    choose && element('td', {}, element('button', { type: 'button', 'aria-label': label, title: label }, 'Try'));
  const line = element(
    'tr',
    { class: choose && 'choosable' },
    chooser,
    columns.map((column) => cellOf(column, row)),
  );
  line.addEventListener('click', ({ target }) => {
    const isForOther = (target as Element).closest('a, details') !== line.closest('details');
    const isSelecting = !(target instanceof HTMLButtonElement) && String(getSelection()) !== '';
    if (!isForOther && !isSelecting) choose?.(row);
  });
  const more = below?.(row);
  const colspan = line.children.length;
  return [line, more && element('tr', { class: 'below' }, element('td', { colspan }, element('div', {}, more)))];
}

function classOf({ isNumeric }: { readonly isNumeric?: boolean }): string | undefined {
  return isNumeric ? 'number' : undefined;
}

function cellOf<Row>(column: TableColumn<Row>, row: Row): HTMLElement {
  if (column.cell) return element('td', { class: classOf(column) }, column.cell(row));
  const text = String(column.key(row) ?? '');
  return element('td', { class: classOf(column) }, element('span', { class: 'clipped', title: text }, text));
}

function headingOf<Row>(column: TableColumn<Row>, title: string, view: Signal<View<Row>>): HTMLElement {
  const sorter = button(title, () => {
    const isReversing = view.value.sortBy === column && view.value.direction === 'ascending';
    view.set({ sortBy: column, direction: isReversing ? 'descending' : 'ascending', first: 0 });
  });
  const heading = element('th', { scope: 'col', title: column.title, class: classOf(column) }, sorter);
  view.watch(() => {
    heading.ariaSort = view.value.sortBy === column ? view.value.direction : null;
  });
  return heading;
}

/** At either end a button only looks disabled, since a disabled one would lose the focus. */
function pager<Row>(view: Signal<View<Row>>, kept: Signal<readonly Row[]>): HTMLElement {
  const isPage = (first: number): boolean => first >= 0 && first < kept.value.length;
  const turners = Object.entries({ Previous: -PAGE_ROWS, Next: PAGE_ROWS }).map(([name, step]) => {
    const turner = button(name, () => {
      if (isPage(view.value.first + step)) view.set({ ...view.value, first: view.value.first + step });
    });
    view.watch(() => {
      turner.ariaDisabled = String(!isPage(view.value.first + step));
    });
    return turner;
  });
  const place = element('span', { class: 'note', role: 'status' });
  view.watch(() => {
    const [{ first }, { length }] = [view.value, kept.value];
    const last = Math.min(first + PAGE_ROWS, length);
    fill(
      place,
      length === 0 ? 'No rows' : `${formatNumber(first + 1)} to ${formatNumber(last)} of ${counted(length, 'row')}`,
    );
  });
  return block('row', turners, place);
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
