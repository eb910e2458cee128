export function markdownRow(cells: readonly (string | number)[]): string {
  return `| ${cells.join(' | ')} |`;
}

export function markdownTable(header: readonly string[], rows: readonly (readonly string[])[] = []): string {
  return [header, header.map(() => '---'), ...rows].map(markdownRow).join('\n');
}
