import type { Client } from '@temporalio/client';
import type { ChildDeploymentInput, DeploymentResult, StudyKey } from '../shared/contracts/deployment';
import type { StudyEnding, StudyInput } from '../shared/contracts/study';
import { SEARCH_ATTRIBUTES } from '../shared/contracts/study';
import { firstWithin, LIMITS } from '../shared/limits';
import type { RoundPlan, RoundState } from '../shared/loop/plan-round';
import { paidSamples } from '../shared/study/budget';
import type { Findings } from '../shared/study/findings';
import type { Sample } from '../shared/study/sample';
import type { Budget, Problem, Study } from '../shared/study/study';
import { asActivity } from './activity';
import type { Dependencies } from './dependencies';
import { Journal } from './deployment/journal';
import { KEYS } from './store/keys';
import { openRun } from './study/open';
import { gatherReused } from './study/reuse';
import { SourceChanges } from './study/source-changes';
import { loadAllowedStudy, loadSamples, loadStudy, requireSameStore } from './study/stored';

/** All that the workflow needs to know of a study. The study itself stays in the store. */
export interface StudySetup extends Pick<Study, 'name' | 'budget' | 'parallel' | 'cost' | 'metrics' | 'goal'> {
  readonly key: StudyKey;
  /** Ends the workflow ids of its children. Absent in a study that 0.1.0 began. */
  readonly childSuffix?: string;
  readonly learnsPhases: boolean;
  readonly notifies: boolean;
  /** The namespace has Sonde's search attributes. Setting one that it lacks would leave the workflow stuck. */
  readonly isSearchable: boolean;
}

export interface StudyActivities {
  openStudy(input: StudyInput): Promise<StudySetup>;
  chooseBatch(key: StudyKey, round: number, budget: Budget): Promise<Omit<RoundPlan, 'state'>>;
  /** For a child that was ended from outside: its own sample if it got that far, and otherwise a failed one. */
  recordAbandoned(
    deploymentId: string,
    input: ChildDeploymentInput,
    reason: string,
    deployedSeconds?: number,
  ): Promise<Omit<DeploymentResult, 'attempts' | 'leaks'>>;
  fitModel(key: StudyKey, budget: Budget): Promise<Findings>;
  closeStudy(key: StudyKey, ending: StudyEnding): Promise<void>;
}

export function createStudyActivities(dependencies: Dependencies): StudyActivities {
  const { store, computer, client } = dependencies;

  async function evidenceOf(key: StudyKey, budget: Budget): Promise<{ problem: Problem; samples: Sample[] }> {
    const { study } = await loadAllowedStudy(dependencies, key);
    return { problem: { ...study, budget }, samples: await loadSamples(store, key.studyId) };
  }

  return {
    openStudy: (input) =>
      asActivity(async () => {
        let reused: Sample[] = [];
        const { key, study, childSuffix } = await openRun(dependencies, 'study', input, async (stored) => {
          reused = await gatherReused(store, stored);
        });
        await store.documents.put(key.studyId, KEYS.reused, reused);
        const { name, budget, parallel, cost, metrics, goal } = study;
        const learnsPhases = study.phases !== false && study.telemetry !== false;
        const isSearchable = await hasSearchAttributes(client);
        return {
          key,
          childSuffix,
          name,
          budget,
          parallel,
          cost,
          metrics,
          goal,
          learnsPhases,
          notifies: study.notify !== undefined,
          isSearchable,
        };
      }),

    chooseBatch: (key, round, budget) =>
      asActivity(async (signal) => {
        const evidence = await evidenceOf(key, budget);
        // Each round reads the state of the one before, so a second attempt chooses the same batch.
        const earlier = await store.documents.get<RoundState>(key.studyId, `${KEYS.roundState}${round - 1}`);
        const { state, ...plan } = await computer.run('planRound', { ...evidence, state: earlier }, signal);
        await store.documents.put(key.studyId, `${KEYS.roundState}${round}`, state);
        await store.documents.put(key.studyId, KEYS.budget, budget);
        if (plan.errors) {
          await store.documents.put(key.studyId, `${KEYS.roundErrors}${round}`, {
            deployments: paidSamples(evidence.samples).length,
            errors: plan.errors,
          });
        }
        // What does not fit is chosen again in a later round.
        return { ...plan, choices: firstWithin(plan.choices, LIMITS.payloadBytes / 2) };
      }),

    recordAbandoned: (deploymentId, input, reason, seconds) =>
      asActivity(async () => {
        requireSameStore(store, input);
        const { number, round, purpose, configuration } = input;
        const measured = {
          status: 'failed',
          metrics: {},
          repeats: {},
          deployedSeconds: seconds,
          failure: { message: reason, isTransient: true },
        } as const;
        const sample = { number, deploymentId, round, purpose, configuration, timeline: [], ...measured };
        const { status, metrics, failure, deployedSeconds = 0 } = await store.samples.add(input.studyId, sample);
        if (status !== 'ok') await store.traces.remove(deploymentId);
        await new Journal(store, deploymentId).discard();
        return { status, metrics, failure, deployedSeconds };
      }),

    fitModel: (key, budget) =>
      asActivity(async (signal) => {
        const { model, findings } = await computer.run('conclude', await evidenceOf(key, budget), signal);
        await store.files.put(key.studyId, KEYS.model, Buffer.from(JSON.stringify(model)));
        const changes = new SourceChanges(store, key.studyId, await loadStudy(store, key), dependencies.machine);
        return { ...findings, warnings: [...(await changes.warnings()), ...findings.warnings] };
      }),

    closeStudy: (key, ending) =>
      asActivity(async () => {
        requireSameStore(store, key);
        if (ending.state === 'completed') await store.documents.put(key.studyId, KEYS.result, ending.result);
        await store.documents.remove(key.studyId, KEYS.roundState);
        await store.runs.setState(key.studyId, ending.state);
      }),
  };
}

async function hasSearchAttributes({ connection, options }: Client): Promise<boolean> {
  // Temporal Cloud does not let a worker ask, and the attributes are optional.
  const known = await connection.operatorService
    .listSearchAttributes({ namespace: options.namespace })
    .catch(() => undefined);
  return Object.values(SEARCH_ATTRIBUTES).every(({ name }) => known !== undefined && name in known.customAttributes);
}
