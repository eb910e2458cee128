import type { Dependencies } from './dependencies';
import { createDeploymentActivities } from './deployment';
import { createNotifyActivities } from './notify';
import { createPhasesActivities } from './phases';
import { createStudyActivities } from './study';

export function createActivities(dependencies: Dependencies): object {
  return {
    ...createStudyActivities(dependencies),
    ...createDeploymentActivities(dependencies),
    ...createPhasesActivities(dependencies),
    ...createNotifyActivities(dependencies),
  };
}
