import { z } from 'zod';
import type { Resolved } from './fields';
import { localHost } from './local';

export const hostSchema = z.discriminatedUnion('kind', [localHost]);

export type HostSpec = z.output<typeof hostSchema>;
export type HostKind = HostSpec['kind'];

/** What a provider is asked for: a host's fields, worked out for one configuration. */
export type ResolvedHost<Kind extends HostKind = HostKind> = Resolved<Extract<HostSpec, { kind: Kind }>>;
