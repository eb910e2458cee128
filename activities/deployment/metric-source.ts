import { type Found, foundAs, type Missing } from '../../shared/deployment/metrics';
import { formatBytes, LIMITS } from '../../shared/limits';
import type { Metric } from '../../shared/study/study';
import { threadFunction } from '../compute/pool';
import type { Dependencies } from '../context/dependencies';
import { OutputSearch } from './output-search';

type Searching = typeof import('./output-search');

const searchTexts = threadFunction<Searching['searchTexts']>(require.resolve('./output-search'), 'searchTexts');
const searchJson = threadFunction<Searching['searchJson']>(require.resolve('./output-search'), 'searchJson');

/** A stream or a file, in which some metrics are looked for by regex or by a path in JSON. */
export class MetricSource {
  private readonly search: OutputSearch;
  private readonly inJson: readonly Metric[];
  /** The end of the text, kept only when JSON is looked for. */
  private end = '';
  private isCut = false;

  constructor(
    /** How a message names it. */
    private readonly name: string,
    metrics: readonly Metric[],
    private readonly pool: Dependencies['pool'],
    private readonly signal: AbortSignal,
  ) {
    this.search = new OutputSearch(metrics, (request) => pool.runNow(searchTexts, [request], signal));
    this.inJson = metrics.filter(({ json }) => json !== undefined);
  }

  add(chunk: string): void {
    this.search.add(chunk);
    if (this.inJson.length === 0) return;
    this.end += chunk;
    if (this.end.length <= 2 * LIMITS.metricSourceBytes) return;
    // The dots keep a bracket just after the cut from passing for the start of a document.
    this.end = `…${this.end.slice(-LIMITS.metricSourceBytes)}`;
    this.isCut = true;
  }

  /** Adds what it finds of the metrics that `found` lacks. */
  async finish(found: Map<string, Found | Missing>): Promise<void> {
    for (const [name, match] of await this.search.finish(found)) found.set(name, match);
    const wanted = this.inJson.filter(({ name }) => !found.has(name));
    if (wanted.length === 0) return;
    const values = await this.pool.runNow(
      searchJson,
      [this.end, wanted.map(({ json }) => json as string)],
      this.signal,
    );
    const source = this.isCut ? `the last ${formatBytes(LIMITS.metricSourceBytes)} of ${this.name}` : this.name;
    for (const [path, value] of values) {
      const place = 'text' in value ? foundAs(`${path}: `, value.text) : { reason: `${source} ${value.reason}` };
      for (const { name } of wanted.filter(({ json }) => json === path)) found.set(name, place);
    }
  }
}
