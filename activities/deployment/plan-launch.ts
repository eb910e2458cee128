import { createHash } from 'node:crypto';
import type { DeploymentOrder, LaunchPlan } from '../../shared/deployment/launch';
import { InputError } from '../../shared/errors';
import { jsonBytes } from '../../shared/limits';
import { checkConfiguration } from '../../shared/space/check-configuration';
import { HOST_CAPABILITIES } from '../../shared/study/hosts/kinds';
import { replicasOf } from '../../shared/study/layout';
import { inRunningOrder } from '../../shared/study/step-graph';
import type { Dependencies } from '../dependencies';
import { LaunchContext } from './launch-context';
import { workerAddress } from './worker-address';

/** No deployment is expected to last this long, so whoever finds its hosts afterwards may take them for leaked. */
const LIFETIME_MS = 7 * 24 * 3_600_000;
const DIGEST_LENGTH = 12;
/** Every step's activity carries the configuration, and Temporal takes 4 MiB from a workflow at once. */
const MOST_CONFIGURATION_BYTES = 3e6;

/** `launchId` is unique to this launch. Hosts tied to a worker go to this one. */
export async function planLaunch(deps: Dependencies, order: DeploymentOrder, launchId: string): Promise<LaunchPlan> {
  const { studyId, storeId, deploymentId, configuration } = order;
  const digest = createHash('sha256').update(`${storeId}/${deps.machine}/${launchId}`).digest('hex');
  const name = `sonde-${digest.slice(0, DIGEST_LENGTH)}`;
  const launch = { studyId, storeId, deploymentId, configuration, name, expiresAtMs: Date.now() + LIFETIME_MS };
  const context = await LaunchContext.load(deps, launch);
  const { study, layout } = context;
  checkConfiguration(study.space, configuration);
  const steps = layout.replicas.reduce((total, { component }) => total + component.steps.length, 0);
  if (steps * jsonBytes(configuration) > MOST_CONFIGURATION_BYTES) {
    throw new InputError(`the configuration's values are too long for ${steps} steps. Keep long text in files.`);
  }
  if ((await deps.store.runs.get(studyId))?.state === 'completed') {
    throw new InputError(`"${studyId}" is complete, and takes no more samples. Start another study that reuses it.`);
  }
  if (context.readsStudyFolder)
    await context.journal.saveSourceStamps(name, await context.sourceChanges.stampsForLaunch());
  return {
    launch,
    replicas: layout.replicas.map((replica) => replica.name),
    stages: inRunningOrder(layout.stages).map((stage) => ({
      name: stage.name,
      stepId: stage.step.id,
      replicas: replicasOf(layout, stage.component.name).map((replica) => replica.name),
      needs: stage.needs,
    })),
    worker: context.replicasWith('onlyThisWorkerReaches').length > 0 ? workerAddress(deps) : undefined,
    isLight: layout.components.every(
      ({ host, steps }) =>
        HOST_CAPABILITIES[study.hosts[host].kind].sharesWorkerFiles &&
        !steps.some((step) => step.isService || step.teardown),
    ),
  };
}
