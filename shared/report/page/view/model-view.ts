import { groupSamples, type SampleGroup } from '../../../advice/sample-groups';
import type { Model, Predictor } from '../../../models/model';
import { predictorOf } from '../../../models/predictor';
import { type Dimension, levelCount } from '../../../space/dimension';
import type { Best, Evidence, MetricFindings } from '../../../study/findings';
import type { StudyData } from '../../page-data';
import { bestEstimateOf } from '../../text/summary';
import { Signal } from '../ui/controls';
import { interval } from '../ui/wording';
import { Slice } from './slice';
import { TableRows } from './table-rows';

/** A study that has a model, and where the reader is looking in it. */
export class ModelView {
  readonly model: Model;
  readonly predictor: Predictor;
  readonly sampleGroups: ReadonlyMap<string, SampleGroup>;
  /** The configurations of a space that is a table's rows. */
  readonly tableRows?: TableRows;
  readonly metrics: readonly string[];
  readonly metric: Signal<string>;
  /** The recommendation, or else the first metric's best. */
  readonly start: Slice;
  /** What the what-if form holds. */
  readonly slice: Signal<Slice>;

  constructor(readonly study: StudyData) {
    const { model, findings } = study;
    const { recommendation, pareto, metrics } = findings;
    this.model = model;
    this.predictor = predictorOf(model);
    this.sampleGroups = groupSamples(model.samples);
    this.tableRows = model.space.points && new TableRows(model.space.dimensions, model.space.points);
    this.metrics = model.metrics.map(({ name }) => name).filter((name) => Object.hasOwn(metrics, name));
    this.metric = new Signal(
      pareto?.metric ?? this.metrics.find((name) => name === model.goal?.objective) ?? this.metrics[0],
    );

    const { configuration } = recommendation?.answer ?? recommendation?.nearest ?? bestsOf(this.findings)[0];
    this.start = Slice.at(model, configuration);
    this.slice = new Signal(this.start);
  }

  /** The findings for the chosen metric. */
  get findings(): MetricFindings {
    return this.study.findings.metrics[this.metric.value];
  }

  /** The dimensions that vary, the most important to the chosen metric first. */
  get dimensions(): Dimension[] {
    return this.findings.importance
      .flatMap(({ dimension }) => this.model.space.dimensions.filter(({ name }) => name === dimension))
      .filter((dimension) => levelCount(dimension) > 1);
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
