import type { Trace } from '../../study/trace';
import type { Warning } from '../../study/warnings';
import type { Recipe } from './recipes';

/** One kind of telemetry file. A new kind is one of these, and one line in the table in parse.ts. */
export interface TraceFormat {
  /** For messages: "Read as NAME". */
  readonly name: string;
  /** Judges by the first lines of the text, never by the file's name. */
  recognises(head: string): boolean;
  /**
   * Every numeric column that the text holds, with rows in any order. A trace is named after its host, if any.
   * Lines end in LF. Throws an InputError when the text cannot be read.
   */
  read(text: string, fileName: string): TraceFile;
  /** For a known tool: how its columns add up to the use of each resource. Without them, all columns are used. */
  readonly recipes?: readonly Recipe[];
}

export interface TraceFile {
  readonly traces: readonly Trace[];
  readonly warnings: readonly Warning[];
}
