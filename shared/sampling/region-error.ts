import type { Observations } from '../models/observations';
import { fitLine } from '../numerics/least-squares';
import { mean } from '../numerics/statistics';
import { itemsAt } from '../numerics/vectors';
import { featuresOf } from '../space/encoding';
import { weightsByValue } from './guide';
import type { Region } from './regions';

/**
 * Lines 4 to 6 of Algorithm 3, for regions whose members are samples: the leave-one-out squared error of a line through
 * each, averaged over the standardised metrics.
 */
export function regionErrors(observations: readonly Observations[], regions: readonly Region[]): number[] {
  const { columns, rows } = observations[0].data;
  const weights = observations.map(({ target, data }) => weightsByValue(target, data.targets));
  return regions.map(({ members }) => {
    if (members.length === 0) return 0;
    const features = members.map((member) => featuresOf(columns, rows[member]));
    const errors = observations.flatMap(({ data }, metric) =>
      fitLine(features, itemsAt(data.targets, members)).heldOutResiduals.map(
        (residual, index) => weights[metric][members[index]] * residual ** 2,
      ),
    );
    return mean(errors);
  });
}
