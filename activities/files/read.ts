import { type ConfigurationRow, parseConfigurations } from '../../shared/formats/configurations';
import { parseTable, type Table } from '../../shared/formats/table';
import type { TableOptions } from '../../shared/formats/tables/layout';
import type { TraceFile, TraceOptions } from '../../shared/formats/traces/format';
import { LIMITS } from '../../shared/limits';
import type { Dimension } from '../../shared/space/dimension';
import type { Warning } from '../../shared/study/warnings';
import { readDecoded, readText } from './read-text';

export async function readTable(path: string, options: TableOptions = {}): Promise<Table> {
  return readWith(path, LIMITS.tableFileBytes, (text) => parseTable(text, path, options));
}

export async function readConfigurations(path: string, dimensions: readonly Dimension[]): Promise<ConfigurationRow[]> {
  return parseConfigurations(await readText(path, LIMITS.tableFileBytes), path, dimensions);
}

export async function readTraces(path: string, options: TraceOptions = {}): Promise<TraceFile> {
  // Loaded only here, so that the commands on tables start without every trace format.
  const { parseTraces } =
    require('../../shared/formats/traces/parse') as typeof import('../../shared/formats/traces/parse');
  return readWith(path, LIMITS.traceFileBytes, (text) => parseTraces(text, path, options));
}

/** Parses a file, and puts any doubt about its encoding before the parser's own warnings. */
export async function readWith<Parsed extends { readonly warnings: readonly Warning[] }>(
  path: string,
  limitBytes: number,
  parse: (text: string) => Parsed,
): Promise<Parsed> {
  const { text, warnings } = await readDecoded(path, limitBytes);
  const parsed = parse(text);
  return { ...parsed, warnings: [...warnings, ...parsed.warnings] };
}
