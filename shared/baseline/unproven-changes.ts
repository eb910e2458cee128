import type { Findings, FindingWarning } from '../study/findings';
import { listed } from '../text/wording';

/** Pairs prove an answer's changes together, so one of several may be there only because its sample was lucky. */
export function unprovenChangeWarnings(baseline: Findings['baseline'], metrics: Findings['metrics']): FindingWarning[] {
  const changed = Object.keys(baseline?.changes ?? {});
  const importance = Object.values(metrics).flatMap((metric) => metric.importance);
  const unproven = changed.filter(
    (name) => !importance.some(({ dimension, effect }) => dimension === name && effect === 'seen'),
  );
  if (changed.length < 2 || unproven.length === 0) return [];
  const message = `The answer's ${changed.length} changes were measured together. The samples do not prove that each is needed, and leave in doubt: ${listed(unproven)}. Raise the budget to tell.`;
  return [{ kind: 'unproven-changes', message }];
}
