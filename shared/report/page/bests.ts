import type { Best, Evidence, MetricFindings } from '../../study/findings';
import { interval } from './wording';

interface KnownBest extends Best {
  readonly evidence: Evidence;
  readonly detail: string;
}

/** A metric's best by each kind of evidence, the one to act on first. A model that sees no effect has no best. */
export function bestsOf({ best: { measured, predicted, verified }, importance }: MetricFindings): KnownBest[] {
  const bests: KnownBest[] = [];
  if (verified) bests.push({ ...verified, evidence: 'verified', detail: 'the median of its checks' });
  if (predicted && importance.some(({ share }) => share > 0)) {
    bests.push({ ...predicted, evidence: 'predicted', detail: `90%: ${interval(predicted)}` });
  }
  return [...bests, { ...measured, evidence: 'measured', detail: 'one sample, which may be luck' }];
}
