import { InputError } from '../errors';
import { clamp, mean, median, Z_90 } from '../numerics/statistics';
import { type Configuration, configurationKey } from '../space/dimension';
import type { Encoding, Row } from '../space/encoding';
import type { Estimate } from '../study/findings';
import { isConclusive, type Sample } from '../study/sample';
import type { Metric } from '../study/study';
import { encodingFor, hasValue } from './data/observations';
import { fromScale, rescale, restore } from './data/target';
import { type Feasibility, feasibilityOf } from './feasibility';
import type { Belief, MetricModel, Model, Predictor } from './model';
import { regressorNamed } from './regressors/kinds';
import { type FittedRegressor, uncertaintiesOf } from './regressors/regressor';

/** Cheap to make: a metric's regressor is loaded when it is first asked. */
export function predictorOf(model: Model): Predictor {
  const encoding = encodingFor(model.space, model.samples, model.inputScale);
  const samplesAt = sampleIndex(model.samples);
  const loaded = new Map<string, MetricPredictor>();
  let learnedFeasibility: Feasibility | undefined;

  function predictorFor(name: string): MetricPredictor {
    const metric = model.metrics.find((candidate) => candidate.name === name);
    if (!metric || !Object.hasOwn(model.fits, name)) {
      throw new InputError(`the model cannot predict "${name}": no deployment of "${model.name}" measured it.`);
    }
    const predictor = loaded.get(name) ?? new MetricPredictor(metric, model.fits[name], encoding);
    loaded.set(name, predictor);
    return predictor;
  }

  return {
    believe: (metric, configurations) => predictorFor(metric).believe(configurations),
    smoothed: (metric, configurations) => predictorFor(metric).smoothed(configurations),
    predict: (metric, configurations) =>
      predictorFor(metric)
        .believe(configurations)
        .map((belief, index) => asMeasured(belief, metric, samplesAt(configurations[index]))),
    feasibility(configurations) {
      learnedFeasibility ??= feasibilityOf(model.space, model.samples, model.feasibility);
      return learnedFeasibility(configurations).map((chance, index) => {
        const conclusive = samplesAt(configurations[index]).filter(isConclusive);
        return conclusive.length === 0 ? chance : mean(conclusive.map(({ status }) => (status === 'ok' ? 1 : 0)));
      });
    },
  };
}

function sampleIndex(samples: readonly Sample[]): (configuration: Configuration) => readonly Sample[] {
  const byKey = new Map<string, Sample[]>();
  for (const sample of samples) {
    const key = configurationKey(sample.configuration);
    const alike = byKey.get(key);
    if (alike) alike.push(sample);
    else byKey.set(key, [sample]);
  }
  return (configuration) => byKey.get(configurationKey(configuration)) ?? [];
}

/** What was measured at a configuration overrules the smoothed estimate there, and a timeout bounds it. */
function asMeasured({ value, low, high }: Estimate, metric: string, samples: readonly Sample[]): Estimate {
  const values = samples.filter((sample) => hasValue(sample, metric)).map((sample) => sample.metrics[metric]);
  if (values.length === 0) {
    const timeouts = metric === 'wall_s' ? samples.flatMap(({ timeoutSeconds }) => timeoutSeconds ?? []) : [];
    const atLeast = (estimate: number): number => Math.max(estimate, ...timeouts);
    return { value: atLeast(value), low: atLeast(low), high: atLeast(high) };
  }
  const measured = median(values);
  return { value: measured, low: Math.min(low, measured), high: Math.max(high, measured) };
}

/** One metric's smoothed estimates, in the metric's units and within its declared bounds. */
class MetricPredictor {
  private readonly fitted: FittedRegressor;

  constructor(
    private readonly metric: Metric,
    private readonly fit: MetricModel,
    private readonly encoding: Encoding,
  ) {
    this.fitted = regressorNamed(fit.regressor).load(fit.learned, encoding.columns);
  }

  smoothed(configurations: readonly Configuration[]): number[] {
    return this.fitted.means(this.rowsOf(configurations)).map((mean) => this.bounded(restore(this.fit.target, mean)));
  }

  believe(configurations: readonly Configuration[]): Belief[] {
    const { target, widening } = this.fit;
    const rows = this.rowsOf(configurations);
    const uncertainties = uncertaintiesOf(this.fitted, rows);
    return this.fitted.means(rows).map((standardised, index) => {
      const mean = rescale(target, standardised);
      const deviation = widening * target.spread * Math.sqrt(uncertainties[index].variance);
      const noise = widening * target.spread * Math.sqrt(uncertainties[index].noise);
      const margin = Z_90 * Math.hypot(deviation, noise);
      const [low, value, high] = [mean - margin, mean, mean + margin].map((at) =>
        this.bounded(fromScale(target.scale, at)),
      );
      return { value, low, high, scale: target.scale, mean, deviation, noise };
    });
  }

  private rowsOf(configurations: readonly Configuration[]): Row[] {
    return configurations.map((configuration) => this.encoding.encode(configuration));
  }

  private bounded(value: number): number {
    const { scale, floor } = this.fit.target;
    const wasNeverNegative = scale === 'log' || floor >= 0;
    return clamp(
      value,
      this.metric.min ?? (wasNeverNegative ? 0 : -Number.MAX_VALUE),
      this.metric.max ?? Number.MAX_VALUE,
    );
  }
}
