import { createHash } from 'node:crypto';
import type { LaunchPlan, Order } from '../../shared/deployment/launch';
import { replicasOf } from '../../shared/deployment/layout';
import { inRunningOrder } from '../../shared/deployment/stages';
import { checkConfiguration } from '../../shared/space/check-configuration';
import type { Dependencies } from '../dependencies';
import { Site } from './site';
import { workerAddress } from './worker-address';

/** No deployment is expected to last this long, so whoever finds its hosts afterwards may take them for leaked. */
const LIFETIME_MS = 7 * 24 * 3_600_000;
const DIGEST_LENGTH = 12;

/** `launchId` is unique to this launch. Hosts tied to a worker go to this one. */
export async function planLaunch(deps: Dependencies, order: Order, launchId: string): Promise<LaunchPlan> {
  const { studyId, storeId, deploymentId, configuration } = order;
  const digest = createHash('sha256').update(`${storeId}/${deps.machine}/${launchId}`).digest('hex');
  const name = `sonde-${digest.slice(0, DIGEST_LENGTH)}`;
  const launch = { studyId, storeId, deploymentId, configuration, name, expiresAtMs: Date.now() + LIFETIME_MS };
  const site = await Site.load(deps, launch);
  const { study, layout } = site;
  checkConfiguration(study.space, configuration);
  return {
    launch,
    replicas: layout.replicas.map((replica) => replica.name),
    stages: inRunningOrder(layout.stages).map((stage) => ({
      name: stage.name,
      stepId: stage.step.id,
      replicas: replicasOf(layout, stage.component.name).map((replica) => replica.name),
      needs: stage.needs,
    })),
    worker: (await site.tiedReplicas()).length > 0 ? workerAddress(deps) : undefined,
    isLight: layout.components.every(
      ({ host, steps }) => study.hosts[host].kind === 'local' && !steps.some((step) => step.isService || step.teardown),
    ),
  };
}
