import type { Command } from 'commander';

/** A commander parser for the names of columns. */
export function commaList(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, ...text.split(',').map((name) => name.trim())];
}

export interface TraceFileOptions {
  readonly by?: readonly string[];
  readonly interval?: string;
}

/** What every command that reads traces from files takes. */
export function withTraceFileOptions(command: Command): Command {
  return command
    .option('--by <names>', 'columns whose values each get a trace of their own, between commas', commaList)
    .option('--interval <duration>', 'the time between rows, for a file without a clock, such as 5s');
}
