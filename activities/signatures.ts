// The only module of activities/ that workflows may import. It holds types alone, so no code crosses over.
export type { DeploymentActivities } from './deployment';
export type { NotifyActivities } from './notify';
export type { PhasesActivities } from './phases';
export type { StudyActivities, StudySetup } from './study';
