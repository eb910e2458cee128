import { markdownRow, markdownTable } from '../markdown';

export function printHeading(title: string, columns: readonly string[]): void {
  console.log(`\n${title}\n\n${markdownTable(columns)}`);
}

export function printRow(...cells: readonly (string | number)[]): void {
  console.log(markdownRow(cells.map((cell) => (typeof cell === 'number' ? cell.toFixed(3) : cell))));
}
