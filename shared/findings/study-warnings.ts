import { describeConfiguration } from '../space/dimension';
import type { FindingWarning, Recommendation } from '../study/findings';
import type { Sample } from '../study/sample';
import { counted, formatPercent } from '../text/quantities';
import { listed } from '../text/wording';
import { describeFailure } from './failure-causes';

/** A recommendation with a lower chance of meeting the goal gets a warning. */
const SAFE_CHANCE = 0.7;

/** About deployments that gave no value. An infeasible one is an answer, and no cause for a warning. */
export function deploymentWarnings(samples: readonly Sample[]): FindingWarning[] {
  const failed = samples.filter(({ status }) => status === 'failed');
  const timedOut = samples.filter(({ status }) => status === 'timeout');
  const among = ({ length }: readonly Sample[]): string => `${length} of ${counted(samples.length, 'deployment')}`;
  const warnings: FindingWarning[] = [];
  if (!samples.some(({ status }) => status === 'ok')) {
    const message = 'No deployment ended ok, so there is nothing to model. Try one configuration by itself.';
    warnings.push({ kind: 'no-model', message });
  }
  if (failed.length > 0) {
    const [{ configuration, failure }] = failed;
    const cause = failure ? `: ${describeFailure(failure)}` : '';
    const settings = Object.entries(configuration).map(([name, value]) => describeConfiguration({ [name]: value }));
    const message = `${among(failed)} failed, and gave no value. The first was ${listed(settings, ' ')}${cause}.`;
    warnings.push({ kind: 'failures', message });
  }
  if (timedOut.length > 0) {
    const message = `${among(timedOut)} passed the timeout, so too little is known of the slowest configurations. Raise "timeout" to measure them.`;
    warnings.push({ kind: 'timeouts', message });
  }
  return warnings;
}

export function goalWarnings({ goal, answer }: Recommendation): FindingWarning[] {
  if (!answer) {
    const message =
      'No configuration can be trusted to meet the goal. Loosen a requirement, widen the space, or raise the budget.';
    return [{ kind: 'goal-unmet', message }];
  }
  if (answer.chance < SAFE_CHANCE) {
    const message = `The recommendation is close to a limit: a deployment has only a ${formatPercent(answer.chance)} chance of meeting the goal. Raise "repeats" or "goal.verify".`;
    return [{ kind: 'unverified', message }];
  }
  if (answer.evidence === 'verified' || (answer.evidence === 'measured' && goal.verify === 0)) return [];
  const seen = answer.evidence === 'predicted' ? 'has never been deployed' : 'was measured, but not verified';
  return [
    {
      kind: 'unverified',
      message: `The recommendation ${seen}. Measure it before you rely on it, or raise "goal.verify".`,
    },
  ];
}
