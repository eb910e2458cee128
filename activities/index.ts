import type { Dependencies } from './dependencies';
import { createDeploymentActivities } from './deployment';
import { createNotifyActivities } from './notify';
import { createStudyActivities } from './study';

export function createActivities(dependencies: Dependencies): object {
  return {
    ...createStudyActivities(dependencies),
    ...createDeploymentActivities(dependencies),
    ...createNotifyActivities(dependencies),
  };
}
