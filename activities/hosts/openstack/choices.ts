import type { ResolvedHost } from '../../../shared/study/hosts/kinds';
import { suggest } from '../../../shared/text/suggest';
import { HostRefused } from '../host';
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
  readonly disk: number;
  readonly 'OS-FLV-DISABLED:disabled'?: boolean;
}

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** The part of Nova's create request that says what to make. */
export async function serverChoices(api: Api, spec: Spec, signal: AbortSignal): Promise<object> {
  const idOf = async (kind: 'image' | 'network', wanted: string): Promise<string> => {
    if (UUID.test(wanted)) return wanted;
    const found = await api.list<Named>(kind, `/${kind}s`, `${kind}s`, { params: { name: wanted }, signal });
    return theOne(kind, wanted, found.length > 0 ? found : await api.list(kind, `/${kind}s`, `${kind}s`, { signal }))
      .id;
  };
  const flavors = await api.list<Flavor>('compute', '/flavors/detail', 'flavors', { signal });
  return {
    flavorRef: (spec.flavor ? theOne('flavor', spec.flavor, flavors) : smallestFlavor(flavors, spec)).id,
    imageRef: await idOf('image', spec.image),
    networks: spec.network && [{ uuid: await idOf('network', spec.network) }],
    key_name: spec.key_name,
    security_groups: spec.security_groups?.map((name) => ({ name })),
  };
}

function theOne(kind: string, wanted: string, all: readonly Named[]): Named {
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

function smallestFlavor(flavors: readonly Flavor[], { cpus = 0, memory_mb = 0 }: Spec): Flavor {
  // A flavor without a disk boots only from a volume on most clouds.
  const isDiskless = (flavor: Flavor): number => Number(flavor.disk === 0);
  const [smallest] = flavors
    .filter((flavor) => flavor.vcpus >= cpus && flavor.ram >= memory_mb && !flavor['OS-FLV-DISABLED:disabled'])
    .sort(
      (a, b) =>
        a.vcpus - b.vcpus ||
        a.ram - b.ram ||
        isDiskless(a) - isDiskless(b) ||
        a.disk - b.disk ||
        a.id.localeCompare(b.id),
    );
  if (smallest) return smallest;
  const sizes = [...new Set(flavors.map(({ vcpus, ram }) => `${vcpus} cpus with ${ram} MB`))];
  throw new HostRefused(`No flavor has ${cpus} cpus and ${memory_mb} MB of memory. The cloud has ${sizes.join(', ')}.`);
}
