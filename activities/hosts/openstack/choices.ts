import type { ResolvedHost } from '../../../shared/study/hosts/kinds';
import { suggest } from '../../../shared/text/suggest';
import { HostRefused } from '../host';
import { unlessNotFound } from '../provisioning';
import type { Api } from './api';

type Spec = ResolvedHost<'openstack'>;

interface Named {
  readonly id: string;
  readonly name: string | null;
}

interface Flavor extends Named {
  readonly vcpus: number;
  /** In MiB. */
  readonly ram: number;
  /** In GiB. */
  readonly disk: number;
  readonly 'OS-FLV-DISABLED:disabled'?: boolean;
}

/** A field is null or absent when the image says nothing of it. */
interface Image extends Named {
  /** In MiB. */
  readonly min_ram?: number | null;
  /** In GiB. */
  readonly min_disk?: number | null;
  readonly size?: number | null;
  readonly virtual_size?: number | null;
}

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const BYTES_PER_GIB = 2 ** 30;

/** The part of Nova's create request that says what to make. */
export async function serverChoices(api: Api, spec: Spec, signal: AbortSignal): Promise<object> {
  const flavors = await api.list<Flavor>('compute', '/flavors/detail', 'flavors', { signal });
  const image =
    spec.flavor && UUID.test(spec.image) ? { id: spec.image, name: null } : await findImage(api, spec.image, signal);
  return {
    flavorRef: (spec.flavor ? theOne('flavor', spec.flavor, flavors) : smallestFlavor(flavors, spec, image)).id,
    imageRef: image.id,
    networks: spec.network && [{ uuid: await networkId(api, spec.network, signal) }],
    key_name: spec.key_name,
    security_groups: spec.security_groups?.map((name) => ({ name })),
  };
}

async function findImage(api: Api, wanted: string, signal: AbortSignal): Promise<Image> {
  if (UUID.test(wanted)) {
    const image = await unlessNotFound(api.request<Image>('image', `/images/${wanted}`, { signal }));
    if (image) return image;
    throw new HostRefused(`The cloud has no image with the id ${wanted}.`);
  }
  // Glance takes what comes before a colon for an operator.
  const name = `eq:${wanted}`;
  // Any project may publish a community image under any name, so those come last.
  return findNamed<Image>(api, 'image', wanted, [{ name }, { name, visibility: 'community' }], signal);
}

async function networkId(api: Api, wanted: string, signal: AbortSignal): Promise<string> {
  return UUID.test(wanted) ? wanted : (await findNamed(api, 'network', wanted, [{ name: wanted }], signal)).id;
}

/** Tries each filter in turn. The whole list is fetched last, to suggest a name from. */
async function findNamed<Item extends Named>(
  api: Api,
  kind: 'image' | 'network',
  wanted: string,
  filters: readonly object[],
  signal: AbortSignal,
): Promise<Item> {
  let found: Item[] = [];
  for (const params of [...filters, {}]) {
    found = await api.list<Item>(kind, `/${kind}s`, `${kind}s`, { params, signal });
    if (found.length > 0) break;
  }
  return theOne(kind, wanted, found);
}

function theOne<Item extends Named>(kind: string, wanted: string, all: readonly Item[]): Item {
  const byId = all.find(({ id }) => id === wanted);
  const found = byId ? [byId] : all.filter(({ name }) => name === wanted);
  if (found.length === 1) return found[0];
  if (found.length > 1) {
    throw new HostRefused(
      `Several ${kind}s are named "${wanted}". Give an id: ${found.map(({ id }) => id).join(', ')}.`,
    );
  }
  throw new HostRefused(
    `The cloud has no ${kind} "${wanted}". ${suggest(
      wanted,
      all.flatMap(({ name }) => name ?? []),
    )}`,
  );
}

function smallestFlavor(flavors: readonly Flavor[], { cpus = 0, memory_mb = 0 }: Spec, image: Image): Flavor {
  const ram = Math.max(memory_mb, image.min_ram ?? 0);
  const imageBytes = Math.max(image.size ?? 0, image.virtual_size ?? 0);
  const disk = Math.max(image.min_disk ?? 0, Math.ceil(imageBytes / BYTES_PER_GIB));
  // A flavor without a disk takes the image's size, but most clouds let it boot only from a volume.
  const isDiskless = (flavor: Flavor): number => Number(flavor.disk === 0);
  const offered = flavors.filter((flavor) => !flavor['OS-FLV-DISABLED:disabled']);
  const [smallest] = offered
    .filter((flavor) => flavor.vcpus >= cpus && flavor.ram >= ram && (flavor.disk >= disk || isDiskless(flavor)))
    .sort(
      (a, b) =>
        isDiskless(a) - isDiskless(b) ||
        a.vcpus - b.vcpus ||
        a.ram - b.ram ||
        a.disk - b.disk ||
        a.id.localeCompare(b.id),
    );
  if (smallest) return smallest;
  const sizes = new Set(offered.map((each) => `${each.vcpus} cpus with ${each.ram} MB and ${each.disk} GB`));
  throw new HostRefused(
    `No flavor has ${cpus} cpus, ${ram} MB of memory and ${disk} GB of disk, which the study and its image need. The cloud has ${[...sizes].join(', ')}.`,
  );
}
