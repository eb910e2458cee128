import { sum } from '../../numerics/statistics';
import { indexOfLargest } from '../../numerics/vectors';
import { errorsOf, guidesFor } from '../guide';
import { growingBatch, type Sampler } from '../sampler';
import { isTooEarly, spreadOut } from '../spread';
import { CAUTION } from '../survey';
import { VarianceLedger } from '../variance-ledger';

const POOL = 600;

/** The paper's ACTL: each time, the point where a Gaussian process is least sure of what it would measure. */
export const uncertainty: Sampler = {
  batchSize: (_problem, sampleCount) => growingBatch(sampleCount, 0.4),

  propose(survey, count) {
    if (isTooEarly(survey)) return { points: spreadOut(survey, count) };
    const pool = survey.drawUniformly(POOL);
    if (pool.length <= count) return { points: pool };

    const guides = guidesFor(survey);
    const rows = pool.map((point) => survey.rowAt(point));
    const ledgers = guides.map(
      ({ posterior }) =>
        new VarianceLedger(
          posterior,
          rows,
          rows.map(() => 1),
        ),
    );
    const appeals = survey.chancesAt(pool).map((chance) => chance ** CAUTION);
    const points = Array.from({ length: count }, () => {
      const variances = ledgers.map((ledger) => ledger.variances());
      const best = indexOfLargest(
        appeals.map((appeal, index) => appeal * sum(variances.map((ofMetric) => ofMetric[index]))),
      );
      appeals[best] = -1;
      for (const ledger of ledgers) ledger.pick(best);
      return pool[best];
    });
    return { points, errors: errorsOf(survey, guides) };
  },
};
