export interface Assignment {
  readonly value: string;
  /** As written, to quote in a message. */
  readonly line: string;
}

/** The `name=value` lines of SONDE_OUTPUT or SONDE_METRICS, trimmed. The last line for a name wins. */
export function readAssignments(text: string): Map<string, Assignment> {
  const assignments = new Map<string, Assignment>();
  for (const line of text.split('\n').map((untrimmed) => untrimmed.trim())) {
    const equals = line.indexOf('=');
    if (equals > 0) assignments.set(line.slice(0, equals).trim(), { value: line.slice(equals + 1).trim(), line });
  }
  return assignments;
}
