import { extent } from '../numerics/statistics';
import { configurationKey } from '../space/dimension';
import type { SpaceDefinition } from '../space/space';
import { boundsOn, WALL_TIME } from '../study/cutoff';
import type { Option } from '../study/findings';
import { isCutOff, type Sample } from '../study/sample';
import type { Goal } from '../study/study';
import type { Warning } from '../study/warnings';
import { counted, formatNumber, formatSeconds } from '../text/quantities';
import { placeFailures } from './failure-regions';

/** What the reader must know when some deployments were cut off: where, and how little the model knows there. */
export function cutoffWarnings(
  space: SpaceDefinition,
  samples: readonly Sample[],
  advice?: { readonly goal: Goal; readonly answer?: Option },
): Warning[] {
  const bounds = boundsOn(WALL_TIME, samples).map(({ timeoutSeconds }) => timeoutSeconds);
  if (bounds.length === 0) return [];
  const tried = new Set(samples.map(({ configuration }) => configurationKey(configuration))).size;
  const after = [...new Set(extent(bounds).map(formatSeconds))].join(' to ');
  const tally = `${formatNumber(bounds.length)} of ${counted(tried, 'configuration')} ${bounds.length > 1 ? 'were' : 'was'} cut off`;
  const message = `${tally}, with ${WALL_TIME} at least ${after}${placeOf(space, samples)}. How slow they are is unknown, so estimates for slow configurations may be far too low, and the typical error holds only for those that finished.`;
  // The best that set a cutoff may later fail, or miss a requirement, when it is verified.
  const answer = advice?.goal.objective.trim() === WALL_TIME && advice.goal.direction === 'minimize' && advice.answer;
  const early = answer ? bounds.filter((bound) => bound < answer.objective) : [];
  const doubt = `${counted(early.length, 'configuration')} had been cut off sooner than the recommendation takes, and so may be faster. Run the study again with these samples under "reuse", which lets it deploy them again.`;
  return [{ kind: 'cut-off', message }, ...(early.length > 0 ? [{ kind: 'cut-off-early', message: doubt }] : [])];
}

/** The search for failures finds these parts too, when it is shown the cutoffs as the only ones. */
function placeOf(space: SpaceDefinition, samples: readonly Sample[]): string {
  const relabelled = samples.flatMap((sample): Sample[] =>
    isCutOff(sample) ? [{ ...sample, status: 'timeout' }] : sample.status === 'ok' ? [sample] : [],
  );
  const parts = placeFailures(space, relabelled).map(
    ({ words, failed, deployed }) => `${formatNumber(failed)} of the ${formatNumber(deployed)} where ${words}`,
  );
  return parts.length > 0 ? ` (${parts.join('; ')})` : '';
}
