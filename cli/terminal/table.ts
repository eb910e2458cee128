import { plainText } from './print';

/** Rows as columns lined up with spaces. */
export function table(rows: readonly (readonly string[])[]): string {
  if (rows.length === 0) return '';
  // The library takes about 40 ms to load, which a command that prints JSON need not spend.
  const library = require('table') as typeof import('table');
  // It refuses control characters and tabs.
  const cells = rows.map((row) => row.map((cell) => plainText(cell).replaceAll('\t', ' ').replace(/\n+$/, '')));
  const text = library.table(cells, {
    border: library.getBorderCharacters('void'),
    columnDefault: { paddingLeft: 0, paddingRight: 2 },
    drawHorizontalLine: () => false,
  });
  return text.replace(/ +$/gm, '').replace(/\n$/, '');
}
