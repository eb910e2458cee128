const save = (rows, delimiter = ',', cell: (value) => string = String, end = '\n') =>
  rows.map((row) => row.map((value) => cell(value)).join(delimiter) + end).join('');

const inLocale = (locale, useGrouping) => (value) =>
  typeof value === 'number' ? value.toLocaleString(locale, { useGrouping, maximumFractionDigits: 10 }) : String(value);

/** Ways to save one grid of cells, its header first, that must all read the same. */
export const SPREADSHEET_FORMS = {
  commas: (rows) => save(rows),
  tabs: (rows) => save(rows, '\t'),
  'aligned spaces': (rows) => save(rows, ' ', (value) => String(value).padStart(12)),
  CRLF: (rows) => save(rows, ',', String, '\r\n'),
  'mixed line ends': (rows) => save(rows, ',', String, '\r\n').replace('\r\n', '\n'),
  'no final line end': (rows) => save(rows).trimEnd(),
  'quotes and spaces': (rows) => save(rows, ', ', (value) => `"${value}"`),
  'decimal commas': (rows) => save(rows, ';', inLocale('de-DE', false)),
  'thousands points': (rows) => save(rows, ';', inLocale('de-DE', true)),
  'thousands spaces': (rows) => save(rows, ';', inLocale('fr-FR', true)),
  'thousands commas': (rows) => save(rows, ',', (value) => `"${inLocale('en-US', true)(value)}"`),
  'a typographic minus': (rows) => save(rows, ';', inLocale('sv-SE', false)),
  'a title': (rows) => `Load test, second try\n\nExported:,2031-03-14\n${save(rows)}`,
  'group names': (rows) => save([rows[0].map((_, at) => (at === 1 ? 'Group' : '')), ...rows]),
  'a row of units': (rows) => save([rows[0], rows[0].map(() => '(s)'), ...rows.slice(1)]),
  comments: (rows) => `# made by a script\n${save(rows)}# the end\n`,
  "Excel's sep line": (rows) => `sep=;\n${save(rows, ';')}`,
  'empty rows and columns': (rows) =>
    save(
      rows.flatMap((row) => [
        ['', ...row, ''],
        ['', '', ''],
      ]),
    ),
  'the header repeated': (rows) => save([...rows.slice(0, 2), rows[0], ...rows.slice(2)]),
  'a total at the foot': (rows) => save([...rows, rows[0].map((_, at) => (at === 0 ? 'Total' : 99))]),
  Markdown: (rows) =>
    save(
      [rows[0], rows[0].map(() => '---'), ...rows.slice(1)].map((row) => ['', ...row, '']),
      ' | ',
    ),
};
