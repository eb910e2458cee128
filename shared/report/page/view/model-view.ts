import { ModelledSpace } from '../../../advice/modelled-space';
import { paretoFront } from '../../../advice/pareto';
import { type Configuration, configurationKey, type Dimension, levelCount } from '../../../space/dimension';
import type { Best, Evidence, MetricFindings, Option, ParetoFront } from '../../../study/findings';
import type { SampleRow, StudyData } from '../../page-data';
import { bestEstimateOf } from '../../text/summary';
import { live, remember, Signal } from '../ui/controls';
import type { Content } from '../ui/dom';
import { printing } from '../ui/printing';
import { interval } from '../ui/wording';
import type { Point, Sign } from './frontiers';
import { GoalView } from './goal';
import { sampleName } from './sample-words';
import { Slice } from './slice';
import { TableRows } from './table-rows';

/** A study that has a model, and where the reader is looking in it. */
export class ModelView extends ModelledSpace {
  /** The configurations of a space that is a table's rows. */
  readonly tableRows?: TableRows;
  readonly goal?: GoalView;
  readonly metrics: readonly string[];
  readonly metric: Signal<string>;
  /** The recommendation, or else the first metric's best. */
  readonly start: Slice;
  /** What the what-if form holds. */
  readonly slice: Signal<Slice>;
  /** Where that came from, until the reader changes it: "Sample 12". */
  readonly source = new Signal('');
  private readonly fronts = new Map<string, ParetoFront['points']>();

  constructor(readonly study: StudyData) {
    super(study.model);
    const { model, findings } = study;
    const { recommendation, pareto, metrics } = findings;
    this.tableRows = model.space.points && new TableRows(model.space.dimensions, model.space.points);
    this.goal = recommendation && new GoalView(model, this.predictor, recommendation);
    this.metrics = model.metrics.map(({ name }) => name).filter((name) => Object.hasOwn(metrics, name));
    this.metric = new Signal(
      pareto?.metric ?? this.metrics.find((name) => name === model.goal?.objective) ?? this.metrics[0],
    );
    if (pareto) this.fronts.set(pareto.metric, pareto.points);

    const { configuration } = this.goal?.answer ?? bestsOf(metrics[this.metric.value])[0];
    this.start = Slice.at(model, configuration);
    this.slice = new Signal(this.start);
    this.slice.onChange(() => this.source.set(''));
    remember(`metric of ${findings.name}`, this.metric, this.metrics);
  }

  findingsOf(metric: string): MetricFindings {
    return this.study.findings.metrics[metric];
  }

  unitOf(metric: string): string | undefined {
    return this.model.metrics.find(({ name }) => name === metric)?.unit;
  }

  signOf(metric: string): Sign {
    return this.findingsOf(metric).better === 'lower' ? 1 : -1;
  }

  /** The dimensions that vary, the most important to the metric first. */
  dimensionsFor(metric: string): Dimension[] {
    return this.findingsOf(metric)
      .importance.flatMap(({ dimension }) => this.model.space.dimensions.filter(({ name }) => name === dimension))
      .filter((dimension) => levelCount(dimension) > 1);
  }

  /** The study stored one metric's front. Another's is searched for when it is first wanted. */
  frontOf(metric: string): ParetoFront['points'] {
    const wanted = this.model.metrics.find(({ name }) => name === metric);
    const points = this.fronts.get(metric) ?? paretoFront(this, wanted)?.points ?? [];
    this.fronts.set(metric, points);
    return points;
  }

  /** Content for the chosen metric, which follows `signals` too. On paper it is there for every metric. */
  byMetric(signals: Parameters<typeof live>[0], draw: (metric: string) => Content): HTMLElement {
    return live([this.metric, printing, ...signals], () =>
      (printing.value ? this.metrics : [this.metric.value]).map(draw),
    );
  }

  /** The answer and today's configuration, where `placeOf` can place them in a chart. */
  landmarks(placeOf: (option: Option) => Point | undefined): (Point & { label: string })[] {
    if (!this.goal) return [];
    const { answer, today, isTodayTheAnswer, recommendation } = this.goal;
    const name = recommendation.answer ? 'answer' : 'nearest';
    const named = isTodayTheAnswer ? { [`${name}: today`]: answer } : { [name]: answer, today };
    return Object.entries(named).flatMap(([label, option]) => {
      const place = option && placeOf(option);
      return place && Number.isFinite(place.x + place.y) ? { ...place, label } : [];
    });
  }

  /** Puts a configuration into the what-if form, and takes the reader there. The browser's Back returns. */
  tryOut(configuration: Configuration, source: string): void {
    this.slice.set(Slice.at(this.model, configuration));
    const isExact = configurationKey(this.slice.value.configuration) === configurationKey(configuration);
    this.source.set(isExact ? source : `${source}, moved to the nearest values of the space`);
    location.assign('#what-if');
    document.getElementById('what-if')?.focus();
  }

  trySample(row: SampleRow): void {
    this.tryOut(row.configuration, sampleName(row));
  }
}

interface KnownBest extends Best {
  /** What the value is. The evidence is of the configuration. */
  readonly label: 'verified' | 'estimate' | 'measured';
  readonly evidence: Evidence;
  readonly detail: string;
}

/** A metric's best by each kind of evidence, the one to act on first. */
export function bestsOf(findings: MetricFindings): KnownBest[] {
  const { measured, verified } = findings.best;
  const estimate = bestEstimateOf(findings);
  const bests: KnownBest[] = [];
  if (verified)
    bests.push({ ...verified, label: 'verified', evidence: 'verified', detail: 'the median of its checks' });
  if (estimate) bests.push({ ...estimate, label: 'estimate', detail: `90%: ${interval(estimate)}` });
  return [...bests, { ...measured, label: 'measured', evidence: 'measured', detail: 'one sample, which may be luck' }];
}
