import type { V1Container, V1Pod, V1PodSpec } from '@kubernetes/client-node';
import type { ResolvedHost } from '../../../shared/study/hosts/kinds';
import { MAIN_CONTAINER } from '../../../shared/study/hosts/kubernetes';
import type { HostRequest } from '../host';
import type { Tags } from '../provisioning';

/** The container's first process. Its `wait` also reaps the orphans that jobs leave. */
const IDLE = 'trap exit TERM; while :; do sleep 86400 & wait; done';
const LONGEST_LABEL = 63;

/** Each is an equal request and limit, which gives the pod the Guaranteed class of service. */
export function resourcesOf({ cpus, memory_mb }: ResolvedHost<'kubernetes'>): Record<string, string> {
  return {
    ...(cpus && { cpu: `${Math.max(1, Math.round(1000 * cpus))}m` }),
    ...(memory_mb && { memory: `${Math.ceil(1024 * memory_mb)}Ki` }),
  };
}

export function definitionOf({ name, spec, expiresAtMs }: HostRequest<'kubernetes'>, tags: Tags): V1Pod {
  const { containers = [], ...rest } = (spec.pod ?? {}) as Partial<V1PodSpec>;
  const added = containers.find((container) => container.name === MAIN_CONTAINER);
  const { requests, limits } = added?.resources ?? {};
  const main: V1Container = {
    ...added,
    name: MAIN_CONTAINER,
    image: spec.image,
    command: ['sh', '-c', IDLE],
    resources: {
      ...added?.resources,
      requests: { ...requests, ...resourcesOf(spec) },
      limits: { ...limits, ...resourcesOf(spec) },
    },
  };
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name, labels: { ...spec.labels, ...labelsOf(tags) }, annotations: { ...spec.annotations, ...tags } },
    spec: {
      automountServiceAccountToken: rest.serviceAccountName !== undefined,
      // These variables, such as REDIS_PORT, would be mistaken for a study's own.
      enableServiceLinks: false,
      terminationGracePeriodSeconds: 1,
      ...rest,
      containers: [main, ...containers.filter((container) => container !== added)],
      restartPolicy: 'Never',
      activeDeadlineSeconds: Math.max(1, Math.ceil((expiresAtMs - Date.now()) / 1000)),
    },
  };
}

/** A label holds only some characters, so the annotations have the exact tags. */
function labelsOf(tags: Tags): Record<string, string> {
  const study = tags['sonde.study'].replace(/[^\w.-]+/g, '-').slice(0, LONGEST_LABEL);
  return {
    ...tags,
    'app.kubernetes.io/managed-by': 'sonde',
    'sonde.study': study.replace(/^[_.-]+|[_.-]+$/g, ''),
    'sonde.expires': String(Math.ceil(Date.parse(tags['sonde.expires']) / 1000)),
  };
}
