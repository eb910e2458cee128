import type Docker from 'dockerode';
import { HostRefused } from '../errors';
import { isOwn, type Tags } from '../provisioning/tags';
import { unlessMissing } from './engine';

export function networkNameOf(tags: Tags): string {
  return tags['sonde.deployment'];
}

/** The deployment's own network, so that parallel deployments can use the same ports and never meet. */
export async function ensureNetwork(engine: Docker, tags: Tags): Promise<void> {
  const name = networkNameOf(tags);
  const found = await unlessMissing(engine.getNetwork(name).inspect());
  const { 'sonde.host': _, ...Labels } = tags;
  if (!found) await engine.createNetwork({ Name: name, Driver: 'bridge', CheckDuplicate: true, Labels });
  else if (!isOwn(found.Labels, tags))
    throw new HostRefused(`A network named ${name} exists, and is not this study's.`);
}

/** The deployment's last container takes the network with it. */
export async function removeNetworkIfUnused(engine: Docker, tags: Tags): Promise<void> {
  const network = engine.getNetwork(networkNameOf(tags));
  const found = await unlessMissing(network.inspect());
  if (!isOwn(found?.Labels, tags)) return;
  const label = [`sonde.deployment=${tags['sonde.deployment']}`];
  const containers = await engine.listContainers({ all: true, filters: { label } });
  if (!containers.some(({ Labels }) => isOwn(Labels, tags))) await unlessMissing(network.remove());
}
