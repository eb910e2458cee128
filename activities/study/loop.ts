import type { StudyKey } from '../../shared/contracts/deployment';
import type { StudyEnding } from '../../shared/contracts/study';
import { keepsHosts } from '../../shared/deployment/layers';
import { setUpWarnings, usesWarnings } from '../../shared/deployment/reruns';
import { firstWithin, LIMITS } from '../../shared/limits';
import type { RoundPlan, RoundState } from '../../shared/loop/plan-round';
import type { Configuration } from '../../shared/space/dimension';
import { paidSamples } from '../../shared/study/budget';
import type { Findings } from '../../shared/study/findings';
import type { Budget } from '../../shared/study/study';
import { threadFunction } from '../compute/pool';
import type { Dependencies } from '../context/dependencies';
import { loadArtifactWarnings } from '../store/artifacts';
import { KEYS } from '../store/keys';
import type { Store } from '../store/store';
import { SourceChanges } from './source-changes';
import { loadAllowedStudy, loadPriors, loadSamples, requireSameStore } from './stored';

const planRound = threadFunction<typeof import('../../shared/loop/plan-round').planRound>(
  require.resolve('../../shared/loop/plan-round'),
  'planRound',
);
export const conclude = threadFunction<typeof import('../../shared/loop/conclude').concludeDeployed>(
  require.resolve('../../shared/loop/conclude'),
  'concludeDeployed',
);

const arrangeBatch = threadFunction<typeof import('../../shared/deployment/arrange').arrangeBatch>(
  require.resolve('../../shared/deployment/arrange'),
  'arrangeBatch',
);

interface BatchRequest {
  readonly round: number;
  readonly budget: Budget;
  /** What each set of kept hosts ran last. */
  readonly latest: readonly (Configuration | null)[];
}

export async function chooseBatch(
  deps: Dependencies,
  key: StudyKey,
  { round, budget, latest }: BatchRequest,
  signal: AbortSignal,
): Promise<Omit<RoundPlan, 'state'>> {
  const { documents } = deps.store;
  const { study } = await loadAllowedStudy(deps, key);
  const samples = await loadSamples(deps.store, key.studyId);
  const priors = await loadPriors(deps.store, key.studyId);
  // Each round reads the state of the one before, so a second attempt chooses the same batch.
  const earlier = await documents.get<RoundState>(key.studyId, `${KEYS.roundState}${round - 1}`);
  const { state, ...plan } = await deps.pool.run(planRound, [{ ...study, budget, priors }, samples, earlier], signal);
  await documents.put(key.studyId, `${KEYS.roundState}${round}`, state);
  await documents.put(key.studyId, KEYS.budget, budget);
  if (plan.errors) {
    const errors = { deployments: paidSamples(samples).length, errors: plan.errors };
    await documents.put(key.studyId, `${KEYS.roundErrors}${round}`, errors);
  }
  // What does not fit is chosen again in a later round.
  const choices = firstWithin(plan.choices, LIMITS.payloadBytes / 2);
  if (!keepsHosts(study.components)) return { ...plan, choices };
  const timed = await deps.store.samples.list(key.studyId);
  return { ...plan, choices: await deps.pool.run(arrangeBatch, [study, choices, timed, latest], signal) };
}

export async function fitModel(
  deps: Dependencies,
  key: StudyKey,
  budget: Budget,
  signal: AbortSignal,
): Promise<Findings> {
  const { store, pool, machine } = deps;
  const stored = await loadAllowedStudy(deps, key);
  const samples = await loadSamples(store, key.studyId);
  const priors = await loadPriors(store, key.studyId);
  const { model, findings } = await pool.run(conclude, [{ ...stored.study, budget, priors }, samples], signal);
  await store.files.put(key.studyId, KEYS.model, Buffer.from(JSON.stringify(model)));
  const changes = await new SourceChanges(store, key.studyId, stored, machine).warnings();
  const ofUses = [...usesWarnings(stored.study), ...setUpWarnings(stored.study, await store.samples.list(key.studyId))];
  const ofArtifacts = await loadArtifactWarnings(store, key.studyId);
  return { ...findings, warnings: [...changes, ...findings.warnings, ...ofArtifacts, ...ofUses] };
}

export async function closeStudy(store: Store, key: StudyKey, ending: StudyEnding): Promise<void> {
  requireSameStore(store, key);
  if (ending.state === 'completed') await store.documents.put(key.studyId, KEYS.result, ending.result);
  await store.documents.remove(key.studyId, KEYS.roundState);
  await store.runs.setState(key.studyId, ending.state);
}
