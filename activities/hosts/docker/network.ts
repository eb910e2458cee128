import type Docker from 'dockerode';
import pLimit from 'p-limit';
import { HostRefused, type Waiting } from '../host';
import { pollLeases } from '../poll';
import { isOwn, type Tags, unlessNotFound } from '../provisioning';
import { reasonOf } from './engine';

/** As Docker 20, later versions and podman say it. Docker's default pools hold about 30 networks. */
const NO_ADDRESSES = /non-overlapping IPv4 address pool|fully subnetted|could not find free subnet/;

/** Networks change one at a time, since the engine may otherwise make two with one name. */
const serially = pLimit(1);

export function networkNameOf(tags: Tags): string {
  return tags['sonde.deployment'];
}

/**
 * The deployment's own network, so that parallel deployments can use the same ports and never meet.
 * An engine that is out of addresses is worth waiting for only while other deployments hold some.
 */
export async function ensureNetwork(engine: Docker, tags: Tags, { signal, onWait }: Waiting): Promise<void> {
  let mayBeFreed = true;
  const tryCreate = async (): Promise<boolean> => {
    try {
      await serially(() => createUnlessFound(engine, tags));
      return true;
    } catch (error) {
      if (!NO_ADDRESSES.test(reasonOf(error))) throw error;
      if (!mayBeFreed) {
        throw new HostRefused(
          `The Docker engine has no addresses left for a network: ${reasonOf(error)}. Remove unused networks, or give it larger default-address-pools.`,
        );
      }
      // Even with no others now, it tries once more: the last may have gone a moment ago.
      mayBeFreed = await hasOtherDeployments(engine);
      if (mayBeFreed) onWait?.('a free network of its Docker engine');
      return false;
    }
  };
  await pollLeases(tryCreate, Number.POSITIVE_INFINITY, signal);
  onWait?.();
}

async function createUnlessFound(engine: Docker, tags: Tags): Promise<void> {
  const name = networkNameOf(tags);
  const found = await unlessNotFound(engine.getNetwork(name).inspect());
  const { 'sonde.host': _, ...Labels } = tags;
  if (!found) await engine.createNetwork({ Name: name, Driver: 'bridge', CheckDuplicate: true, Labels });
  else if (!isOwn(found.Labels, tags))
    throw new HostRefused(`A network named ${name} exists, and is not this study's.`);
}

async function hasOtherDeployments(engine: Docker): Promise<boolean> {
  const networks = await engine.listNetworks();
  return networks.some(({ Labels }) => Date.parse(Labels?.['sonde.expires'] ?? '') > Date.now());
}

/** The deployment's last container takes the network with it. */
export function removeNetworkIfUnused(engine: Docker, tags: Tags): Promise<void> {
  return serially(async () => {
    const network = engine.getNetwork(networkNameOf(tags));
    const found = await unlessNotFound(network.inspect());
    if (!isOwn(found?.Labels, tags)) return;
    const label = [`sonde.deployment=${tags['sonde.deployment']}`];
    const containers = await engine.listContainers({ all: true, filters: { label } });
    if (!containers.some(({ Labels }) => isOwn(Labels, tags))) await unlessNotFound(network.remove());
  });
}
