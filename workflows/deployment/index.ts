import type { ChildDeploymentInput, DeploymentInput, DeploymentResult } from '../../shared/contracts/deployment';
import { open, recordingSample } from './launches';
import { prepareHosts, walkSteps } from './walk';

/**
 * Brings one configuration up, measures it, tears it down and records its sample. In a study with `uses`, it may take
 * over the hosts of the deployment before it, and leave them to the next.
 *
 * Whatever the configuration does is a result, with a status. The workflow fails only for what should stop a study,
 * such as `HostRefused`. Failed or cancelled, it tears down first and records no sample.
 */
export async function deployment(input: DeploymentInput | ChildDeploymentInput): Promise<DeploymentResult> {
  const launches = await open(input);
  return recordingSample(launches, async () => {
    do {
      const plan = await launches.planNext();
      try {
        await launches.run(plan, async () => {
          await prepareHosts(plan); // create them, or roll kept ones back
          await walkSteps(plan);
        });
      } finally {
        await launches.keepOrTearDown(plan);
      }
    } while (launches.needsAnother);
  });
}
