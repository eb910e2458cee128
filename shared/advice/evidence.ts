import type { Configuration } from '../space/dimension';
import type { Evidence } from '../study/findings';
import { GoalEvaluator } from './goal-evaluator';
import type { ModelledSpace } from './modelled-space';

/** A configuration that was deployed to verify it is `verified` only if it never failed, and met the study's goal. */
export function evidenceOf(modelled: ModelledSpace, configuration: Configuration): Evidence {
  const { model, predictor } = modelled;
  const group = modelled.groupAt(configuration);
  if (!group?.ok.length) return 'predicted';
  if (!group.isVerified || group.hasFailed) return 'measured';
  return model.goal ? new GoalEvaluator(model, predictor, model.goal).assess([configuration])[0].evidence : 'verified';
}
