import type { Landscape } from '../advice/landscape';
import { mediansOf, valuesOf } from '../advice/tally';
import type { Best, MetricFindings } from '../study/findings';
import type { Metric } from '../study/study';

/** Three answers to "which is best?". They differ when a measurement was lucky, or the best was never deployed. */
export function bestOf(landscape: Landscape, metric: Metric): MetricFindings['best'] {
  const sign = metric.better === 'lower' ? 1 : -1;
  const bestAmong = (options: Best[]): Best => options.sort((left, right) => sign * (left.value - right.value))[0];
  const tallies = [...landscape.tallies.values()];
  const measured = tallies.flatMap(({ configuration, ok }) =>
    valuesOf(ok, metric.name).map((value) => ({ configuration, value })),
  );
  const verified = tallies
    .filter(({ wasChecked, hasFailed }) => wasChecked && !hasFailed)
    .map((tally) => ({ configuration: tally.configuration, value: mediansOf(tally)[metric.name] }));
  return { measured: bestAmong(measured), predicted: bestPredicted(landscape, metric), verified: bestAmong(verified) };
}

function bestPredicted(landscape: Landscape, metric: Metric): MetricFindings['best']['predicted'] {
  const [best] = landscape.search(
    metric,
    {},
    {
      resultOf: (configuration, loss) => ({ configuration, loss }),
      compare: (left, right) => left.loss - right.loss || 0,
    },
  );
  if (!Number.isFinite(best?.loss)) return undefined;
  const [{ value, low, high }] = landscape.predictor.believe(metric.name, [best.configuration]);
  return { configuration: best.configuration, value, low, high };
}
