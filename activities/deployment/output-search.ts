import { type JsonValue, jsonValuesIn } from '../../shared/deployment/json-values';
import { type Found, lastMatch } from '../../shared/deployment/metrics';
import type { Metric } from '../../shared/study/study';
import { withinTime } from '../compute/time-limit';
import { ScriptError } from './faults';

/** Output is searched a window at a time, and windows overlap so that a match may span lines. */
const WINDOW_LENGTH = 1 << 20;
const OVERLAP_LENGTH = 1 << 16;
/** Less output than this is searched only after the run, so that the search takes no processor from it. */
const WINDOWS_AT_ONCE = 16;
const MOST_WAITING_WINDOWS = 1024;
/** For one regex on one batch of windows. An ordinary one needs a hundredth of that. */
const TIME_LIMIT_MS = 10_000;

export interface SearchRequest {
  readonly regexes: readonly string[];
  readonly texts: readonly string[];
}

/** The last match of each regex that has one, or the regex that could not be run to its end. */
export type SearchReply = { readonly matches: ReadonlyMap<string, Found> } | { readonly slowRegex: string };

export function searchTexts({ regexes, texts }: SearchRequest, timeLimitMs = TIME_LIMIT_MS): SearchReply {
  const matches = new Map<string, Found>();
  for (const regex of regexes) {
    const found = withinTime(timeLimitMs, () => lastMatch(regex, texts));
    if (!found) return { slowRegex: regex };
    if (found.value) matches.set(regex, found.value);
  }
  return { matches };
}

/** The value at each path. It is called in a thread, since megabytes of JSON take a while. */
export function searchJson(text: string, paths: readonly string[]): Map<string, JsonValue> {
  const tooLong = { reason: 'takes too long to search for JSON. Have the step write only the JSON to a file' };
  const found = withinTime(TIME_LIMIT_MS, () => jsonValuesIn(text, paths));
  return found?.value ?? new Map(paths.map((path) => [path, tooLong]));
}

/** Finds the metrics' regexes in one stream of any length. */
export class OutputSearch {
  private readonly matches = new Map<string, Found>();
  private readonly windows: string[] = [];
  private unfinished = '';
  private searching?: Promise<void>;
  private failure?: unknown;

  constructor(
    private readonly metrics: readonly Metric[],
    /** Runs `searchTexts` in a thread, since a regex can take long. */
    private readonly searchInThread: (request: SearchRequest) => Promise<SearchReply>,
  ) {}

  add(chunk: string): void {
    if (this.failure || !this.metrics.some(({ regex }) => regex)) return;
    this.unfinished += chunk;
    if (this.unfinished.length < WINDOW_LENGTH) return;
    this.closeWindow(this.unfinished.slice(0, this.unfinished.lastIndexOf('\n') + 1 || undefined));
    if (this.windows.length > MOST_WAITING_WINDOWS) this.failure = tooSlow(this.metrics);
    if (this.windows.length < WINDOWS_AT_ONCE) return;
    this.searching ??= this.search(this.metrics)
      .catch((error: unknown) => {
        this.failure = error;
      })
      .finally(() => {
        this.searching = undefined;
      });
  }

  /** The last match of each metric that is not `known` already, by its name. */
  async finish(known: ReadonlyMap<string, unknown>): Promise<[string, Found][]> {
    const wanted = this.metrics.filter(({ name, regex }) => regex && !known.has(name));
    if (wanted.length === 0) return [];
    await this.searching;
    if (this.failure) throw this.failure;
    // The last lines get a window of their own. The value is mostly there, and then nothing earlier is searched.
    if (this.unfinished.length > OVERLAP_LENGTH) this.closeWindow(this.unfinished);
    this.windows.push(this.unfinished);
    await this.search(wanted);
    return wanted.flatMap(({ name, regex = '' }) => {
      const found = this.matches.get(regex);
      return found ? [[name, found]] : [];
    });
  }

  private closeWindow(text: string): void {
    this.windows.push(text);
    const overlap = this.unfinished.slice(-OVERLAP_LENGTH);
    this.unfinished = overlap.slice(overlap.indexOf('\n') + 1);
  }

  private async search(metrics: readonly Metric[]): Promise<void> {
    const regexes = metrics.flatMap(({ regex }) => regex ?? []);
    const reply = await this.searchInThread({ regexes, texts: this.windows.splice(0) });
    if ('slowRegex' in reply) throw tooSlow(metrics.filter(({ regex }) => regex === reply.slowRegex));
    for (const [regex, found] of reply.matches) this.matches.set(regex, found);
  }
}

function tooSlow(metrics: readonly Metric[]): ScriptError {
  const regexes = metrics.flatMap(({ name, regex }) => (regex ? `the regex of ${name}, /${regex}/,` : []));
  const fix = 'Start it with ^ or with fixed text, and repeat nothing that itself repeats';
  return new ScriptError('unusable', `printed text on which ${regexes.join(' or ')} takes too long. ${fix}`);
}
