import { createHash } from 'node:crypto';
import type { LaunchPlan, Order } from '../../shared/deployment/launch';
import { layOut, replicasOf } from '../../shared/deployment/layout';
import { inRunningOrder } from '../../shared/deployment/stages';
import { checkConfiguration } from '../../shared/space/check-configuration';
import type { Dependencies } from '../dependencies';
import { loadStudy } from '../study/stored';
import { workerAddress } from './worker-address';

/** No deployment is expected to last this long, so whoever finds its hosts afterwards may take them for leaked. */
const LIFETIME_MS = 7 * 24 * 3_600_000;
const DIGEST_LENGTH = 12;

/** `launchId` tells this launch from all others of the deployment. Hosts tied to a worker go to this one. */
export async function planLaunch(deps: Dependencies, order: Order, launchId: string): Promise<LaunchPlan> {
  const { studyId, storeId, deploymentId, configuration } = order;
  const { study } = await loadStudy(deps.store, order);
  checkConfiguration(study.space, configuration);
  const layout = layOut(study.components, configuration);
  const kinds = new Set(layout.replicas.map(({ component }) => study.hosts[component.host].kind));
  const providers = await Promise.all([...kinds].map((kind) => deps.hosts.of(kind)));
  const digest = createHash('sha256')
    .update(JSON.stringify([storeId, deploymentId, launchId]))
    .digest('hex');
  const name = `sonde-${digest.slice(0, DIGEST_LENGTH)}`;
  return {
    launch: { studyId, storeId, deploymentId, configuration, name, expiresAtMs: Date.now() + LIFETIME_MS },
    replicas: layout.replicas.map((replica) => replica.name),
    stages: inRunningOrder(layout.stages).map((stage) => ({
      name: stage.name,
      stepId: stage.step.id,
      replicas: replicasOf(layout, stage.component.name).map((replica) => replica.name),
      needs: stage.needs,
    })),
    worker: providers.some(({ isTiedToWorker }) => isTiedToWorker) ? workerAddress(deps) : undefined,
  };
}
