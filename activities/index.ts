import type { ActivityDependencies } from './activity';
import { createCleanupActivities } from './cleanup';
import { createDeploymentActivities } from './deployment';
import { createNotifyActivities } from './notify';
import { createPhasesActivities } from './phases';
import { createQuestionActivities } from './questions';
import { createStudyActivities } from './study';

export type { StudySetup } from './study';

/** Workflows import this type, and no code. */
export type Activities = ReturnType<typeof createStudyActivities> &
  ReturnType<typeof createDeploymentActivities> &
  ReturnType<typeof createCleanupActivities> &
  ReturnType<typeof createPhasesActivities> &
  ReturnType<typeof createQuestionActivities> &
  ReturnType<typeof createNotifyActivities>;

export function createActivities(deps: ActivityDependencies): Activities {
  return {
    ...createStudyActivities(deps),
    ...createDeploymentActivities(deps),
    ...createCleanupActivities(deps),
    ...createPhasesActivities(deps),
    ...createQuestionActivities(deps),
    ...createNotifyActivities(deps),
  };
}
