import { type ConfigurationRow, parseConfigurations } from '../../shared/formats/configurations';
import { parseTable, type Table, type TableOptions } from '../../shared/formats/table';
import type { TraceFile } from '../../shared/formats/traces/format';
import type { ColumnSelection } from '../../shared/formats/traces/select';
import { LIMITS } from '../../shared/limits';
import type { Dimension } from '../../shared/space/dimension';
import { readText } from './read-text';

export async function readTable(path: string, options: TableOptions = {}): Promise<Table> {
  return parseTable(await readText(path, LIMITS.tableFileBytes), path, options);
}

export async function readConfigurations(path: string, dimensions: readonly Dimension[]): Promise<ConfigurationRow[]> {
  return parseConfigurations(await readText(path, LIMITS.tableFileBytes), path, dimensions);
}

export async function readTraces(path: string, selection: ColumnSelection = {}): Promise<TraceFile> {
  // Loaded only here, so that the commands on tables start without every trace format.
  const { parseTraces } =
    require('../../shared/formats/traces/parse') as typeof import('../../shared/formats/traces/parse');
  return parseTraces(await readText(path, LIMITS.traceFileBytes), path, selection);
}
