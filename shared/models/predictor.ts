import { InputError } from '../errors';
import { mean, median } from '../numerics/statistics';
import { type Configuration, configurationKey } from '../space/dimension';
import { isVerdict, type Sample } from '../study/sample';
import { type Feasibility, feasibilityOf } from './feasibility';
import { MetricPredictor } from './metric-predictor';
import type { Estimate, Model, Predictor } from './model';
import { encodingFor, hasValue } from './observations';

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
        const verdicts = samplesAt(configurations[index]).filter(isVerdict);
        return verdicts.length === 0 ? chance : mean(verdicts.map(({ status }) => (status === 'ok' ? 1 : 0)));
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
