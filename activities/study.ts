import { log } from '@temporalio/activity';
import type { Client } from '@temporalio/client';
import type { ChildDeploymentInput, DeploymentResult, StudyKey } from '../shared/contracts/deployment';
import { SEARCH_ATTRIBUTES, type StudyEnding, type StudyInput } from '../shared/contracts/study';
import { keepsHosts } from '../shared/deployment/layers';
import type { RoundPlan } from '../shared/loop/plan-round';
import type { Configuration } from '../shared/space/dimension';
import type { Findings } from '../shared/study/findings';
import type { HeadStart } from '../shared/study/more';
import type { Budget, Study } from '../shared/study/study';
import { type ActivityDependencies, asActivity, callingWorkflow } from './activity';
import { keptHostWarnings } from './deployment/kept-hosts';
import { recordAbandoned } from './deployment/results';
import { chooseBatch, closeStudy, fitModel } from './study/loop';
import { openStudy } from './study/open';

/** All that the workflow needs to know of a study. The study itself stays in the store. */
export interface StudySetup extends Pick<Study, 'name' | 'budget' | 'parallel' | 'cost' | 'metrics' | 'goal'> {
  readonly key: StudyKey;
  /** Ends the workflow ids of its children. Absent in a study that 0.1.0 began. */
  readonly childSuffix?: string;
  /** Present when it goes on from an ended study, whose samples are its first. */
  readonly headStart?: HeadStart;
  readonly learnsPhases: boolean;
  readonly notifies: boolean;
  /** Its deployments hand their hosts on. */
  readonly keepsHosts?: boolean;
  /** The namespace has Sonde's search attributes. Setting one that it lacks would leave the workflow stuck. */
  readonly isSearchable: boolean;
}

/** The activities of the `study` workflow. Each may run twice. */
export interface StudyActivities {
  openStudy(input: StudyInput): Promise<StudySetup>;
  /** `latest` is what each set of kept hosts ran last. */
  chooseBatch(
    key: StudyKey,
    round: number,
    budget: Budget,
    latest?: readonly (Configuration | null)[],
  ): Promise<Omit<RoundPlan, 'state'>>;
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

export function createStudyActivities(deps: ActivityDependencies): StudyActivities {
  return {
    openStudy: (input) =>
      asActivity(async (signal) => {
        const { key, study, childSuffix, headStart } = await openStudy(deps, callingWorkflow(), input, signal);
        const { name, budget, parallel, cost, metrics, goal } = study;
        log.info('Opened a study', { name, budget });
        return {
          ...{ key, childSuffix, name, budget, parallel, cost, metrics, goal },
          headStart,
          learnsPhases: study.phases !== false && study.telemetry !== false,
          notifies: study.notify !== undefined,
          keepsHosts: keepsHosts(study.components) || undefined,
          isSearchable: await hasSearchAttributes(deps.client),
        };
      }),
    chooseBatch: (key, round, budget, latest = []) =>
      asActivity((signal) => chooseBatch(deps, key, { round, budget, latest }, signal)),
    recordAbandoned: (...details) => asActivity(() => recordAbandoned(deps.store, ...details)),
    fitModel: (key, budget) =>
      asActivity(async (signal) => {
        const findings = await fitModel(deps, key, budget, signal);
        return { ...findings, warnings: [...findings.warnings, ...(await keptHostWarnings(deps.store, key.studyId))] };
      }),
    closeStudy: (key, ending) => asActivity(() => closeStudy(deps.store, key, ending)),
  };
}

async function hasSearchAttributes({ connection, options }: Client): Promise<boolean> {
  // Temporal Cloud does not let a worker ask, and the attributes are optional.
  const known = await connection.operatorService
    .listSearchAttributes({ namespace: options.namespace })
    .catch(() => undefined);
  return Object.values(SEARCH_ATTRIBUTES).every(({ name }) => known !== undefined && name in known.customAttributes);
}
