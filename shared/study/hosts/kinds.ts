import { z } from 'zod';
import { dockerHost } from './docker';
import type { Resolved } from './fields';
import { localHost } from './local';
import { openstackHost } from './openstack';
import { scriptHost } from './script';
import { sshHost } from './ssh';

export const hostSchema = z.discriminatedUnion('kind', [localHost, sshHost, dockerHost, openstackHost, scriptHost]);

export type HostSpec = z.output<typeof hostSchema>;
export type HostKind = HostSpec['kind'];

/** What a provider is asked for: a host's fields, worked out for one configuration. */
export type ResolvedHost<Kind extends HostKind = HostKind> = Resolved<Extract<HostSpec, { kind: Kind }>>;

/** What the rest of Sonde needs to know about a kind of host. */
export interface HostCapabilities {
  /** Its deployment must run on the task queue of the worker that created it. */
  readonly onlyThisWorkerReaches: boolean;
  /** Its measurements are disturbed by what the worker computes. */
  readonly sharesWorkerProcessors: boolean;
  /** It is a folder on the worker's disk: quick to make, and with the study's folder and the worker's paths in reach. */
  readonly sharesWorkerFiles: boolean;
}

export const HOST_CAPABILITIES: Readonly<Record<HostKind, HostCapabilities>> = {
  local: { onlyThisWorkerReaches: true, sharesWorkerProcessors: true, sharesWorkerFiles: true },
  docker: { onlyThisWorkerReaches: true, sharesWorkerProcessors: true, sharesWorkerFiles: false },
  script: { onlyThisWorkerReaches: true, sharesWorkerProcessors: false, sharesWorkerFiles: false },
  ssh: { onlyThisWorkerReaches: false, sharesWorkerProcessors: false, sharesWorkerFiles: false },
  openstack: { onlyThisWorkerReaches: false, sharesWorkerProcessors: false, sharesWorkerFiles: false },
};
