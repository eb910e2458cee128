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
