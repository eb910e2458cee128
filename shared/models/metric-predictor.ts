import { Z_90 } from '../numerics/normal';
import { clamp } from '../numerics/statistics';
import type { Configuration } from '../space/dimension';
import type { Encoding, Row } from '../space/encoding';
import type { Metric } from '../study/study';
import type { Belief, MetricModel } from './model';
import { type Surface, uncertaintiesOf } from './regressor';
import { regressorNamed } from './regressors/kinds';
import { fromScale } from './scale';
import { rescale, restore } from './target';

/** One metric's smoothed estimates, in the metric's units and within its declared bounds. */
export class MetricPredictor {
  private readonly surface: Surface;

  constructor(
    private readonly metric: Metric,
    private readonly fit: MetricModel,
    private readonly encoding: Encoding,
  ) {
    this.surface = regressorNamed(fit.regressor).load(fit.learned, encoding.columns);
  }

  smoothed(configurations: readonly Configuration[]): number[] {
    return this.surface.means(this.rowsOf(configurations)).map((mean) => this.bounded(restore(this.fit.target, mean)));
  }

  believe(configurations: readonly Configuration[]): Belief[] {
    const { target, widening } = this.fit;
    const rows = this.rowsOf(configurations);
    const uncertainties = uncertaintiesOf(this.surface, rows);
    return this.surface.means(rows).map((standardised, index) => {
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
