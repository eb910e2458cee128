import { InputError } from '../errors';
import { clamp, mean, median } from '../numerics/statistics';
import { groupBy } from '../numerics/vectors';
import { type Configuration, configurationKey } from '../space/dimension';
import type { Row } from '../space/encoding';
import type { Estimate } from '../study/findings';
import { isConclusive, type Sample } from '../study/sample';
import { hasValue } from './data/observations';
import { rescale, restore } from './data/target';
import { calibratedFeasibilityOf, type Feasibility } from './feasibility';
import { type Belief, beliefOf, boundsOf, type MetricModel, type Model, type Predictor } from './model';
import { encodingWithPriors } from './prior';
import { REGRESSORS } from './regressors/kinds';
import { type FittedRegressor, uncertaintiesOf } from './regressors/regressor';

/** Cheap to make: a metric's regressor is loaded when it is first asked. */
export function predictorOf(model: Model): Predictor {
  const encoding = encodingWithPriors(model, model.samples, model.inputScale);
  const rowsOf = (configurations: readonly Configuration[]): Row[] =>
    configurations.map((configuration) => encoding.encode(configuration));
  const samplesByKey = groupBy(model.samples, ({ configuration }) => configurationKey(configuration));
  const samplesAt = (configuration: Configuration): Sample[] => samplesByKey.get(configurationKey(configuration)) ?? [];
  const loaded = new Map<string, FittedRegressor>();
  let learnedFeasibility: Feasibility | undefined;

  /** `bounded` holds a value within the metric's declared bounds. */
  function load(name: string): MetricModel & { fitted: FittedRegressor; bounded: (value: number) => number } {
    const metric = model.metrics.find((candidate) => candidate.name === name);
    if (!metric || !Object.hasOwn(model.fits, name)) {
      throw new InputError(`the model cannot predict "${name}": no deployment of "${model.name}" measured it.`);
    }
    const fit = model.fits[name];
    const fitted = loaded.get(name) ?? REGRESSORS[fit.regressor].load(fit.learned, encoding.columns);
    loaded.set(name, fitted);
    const [min, max] = boundsOf(model, name);
    return { ...fit, fitted, bounded: (value) => clamp(value, min, max) };
  }

  function believe(metric: string, configurations: readonly Configuration[]): Belief[] {
    const { target, widening, fitted, bounded } = load(metric);
    const rows = rowsOf(configurations);
    const uncertainties = uncertaintiesOf(fitted, rows);
    return fitted.means(rows).map((standardised, index) => {
      const deviation = widening * target.spread * Math.sqrt(uncertainties[index].variance);
      const noise = widening * target.spread * Math.sqrt(uncertainties[index].noise);
      const belief = beliefOf(target.scale, rescale(target, standardised), deviation, noise);
      return { ...belief, value: bounded(belief.value), low: bounded(belief.low), high: bounded(belief.high) };
    });
  }

  return {
    believe,
    smoothed(metric, configurations) {
      const { target, fitted, bounded } = load(metric);
      return fitted.means(rowsOf(configurations)).map((standardised) => bounded(restore(target, standardised)));
    },
    predict: (metric, configurations) =>
      believe(metric, configurations).map((belief, row) => asMeasured(belief, metric, samplesAt(configurations[row]))),
    feasibility(configurations) {
      learnedFeasibility ??= calibratedFeasibilityOf(model.space, model.samples, model.feasibility);
      return learnedFeasibility(configurations).map((chance, index) => {
        const conclusive = samplesAt(configurations[index]).filter(isConclusive);
        return conclusive.length === 0 ? chance : mean(conclusive.map(({ status }) => (status === 'ok' ? 1 : 0)));
      });
    },
  };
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
