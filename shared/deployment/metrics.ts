import type { Metric } from '../study/study';
import { isDecimal } from '../text/decimal';
import { type Assignment, readAssignments } from './assignments';

const WALL_TIME = 'wall_s';
const LONGEST_QUOTE = 200;
/** Output is searched a window at a time, and windows overlap so that a match may span lines. */
const WINDOW_LENGTH = 1 << 20;
const OVERLAP_LENGTH = 1 << 16;

type Stream = 'stdout' | 'stderr';

export type Reading = { readonly values: Readonly<Record<string, number>> } | { readonly problem: string };

/** Reads the metrics of one repeat, from its metrics file and from output of any length. */
export class MetricReader {
  private readonly patterns: ReadonlyMap<string, RegExp>;
  private readonly unsearched = { stdout: '', stderr: '' };
  private readonly printed = { stdout: new Map<string, Assignment>(), stderr: new Map<string, Assignment>() };

  constructor(
    private readonly metrics: readonly Metric[],
    /** Applied to whatever a problem quotes. */
    private readonly mask: (text: string) => string,
  ) {
    this.patterns = new Map(metrics.flatMap(({ name, regex }) => (regex ? [[name, new RegExp(regex, 'gm')]] : [])));
  }

  addOutput(stream: Stream, chunk: string): void {
    if (this.patterns.size === 0) return;
    const text = this.unsearched[stream] + chunk;
    this.unsearched[stream] = text;
    if (text.length < WINDOW_LENGTH) return;
    this.search(stream, text.slice(0, text.lastIndexOf('\n') + 1 || undefined));
    const overlap = text.slice(-OVERLAP_LENGTH);
    this.unsearched[stream] = overlap.slice(overlap.indexOf('\n') + 1);
  }

  /** A line in the file wins over a match in stdout, and that over one in stderr. `wall_s` is always Sonde's own. */
  finish(file: string, wallSeconds: number): Reading {
    for (const stream of ['stdout', 'stderr'] as const) this.search(stream, this.unsearched[stream]);
    const found = new Map([...this.printed.stderr, ...this.printed.stdout, ...readAssignments(file)]);
    found.set(WALL_TIME, { value: String(wallSeconds), line: `${WALL_TIME}=${wallSeconds}` });
    const values = new Map<string, number>();
    for (const metric of this.metrics) {
      const assignment = found.get(metric.name);
      if (!assignment) return { problem: this.describeMissing(metric, file.trim()) };
      const fault = faultOf(metric, assignment.value);
      if (fault) return { problem: `gave a value of ${metric.name} that ${fault}: ${this.quote(assignment.line)}` };
      values.set(metric.name, Number(assignment.value));
    }
    return { values: Object.fromEntries(values.set(WALL_TIME, wallSeconds)) };
  }

  private search(stream: Stream, text: string): void {
    for (const [name, pattern] of this.patterns) {
      for (const [line, value = ''] of text.matchAll(pattern)) {
        this.printed[stream].set(name, { value: value.trim(), line });
      }
    }
  }

  private describeMissing({ name, regex }: Metric, file: string): string {
    if (regex) return `gave no value of ${name}: nothing in its output matches /${regex}/`;
    const written = file === '' ? 'It wrote nothing there' : `It wrote ${this.quote(file)}`;
    return `gave no value of ${name}: it must append ${name}=NUMBER to "$SONDE_METRICS". ${written}`;
  }

  private quote(text: string): string {
    const masked = this.mask(text);
    return JSON.stringify(masked.length > LONGEST_QUOTE ? `${masked.slice(0, LONGEST_QUOTE)}…` : masked);
  }
}

function faultOf({ min, max }: Metric, text: string): string | undefined {
  const value = Number(text);
  if (!isDecimal(text) || !Number.isFinite(value)) return 'is not a plain, finite number';
  if (min !== undefined && value < min) return `is below its min of ${min}`;
  if (max !== undefined && value > max) return `is above its max of ${max}`;
  return undefined;
}
