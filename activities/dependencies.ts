import type { Client } from '@temporalio/client';
import type { Computer } from './compute/computer';
import type { QuietGate } from './compute/quiet-gate';
import type { HostContext } from './hosts/host';
import type { HostProviders } from './hosts/providers';

/** What a worker gives its activities. */
export interface Dependencies extends HostContext {
  readonly client: Client;
  readonly hosts: HostProviders;
  readonly computer: Computer;
  readonly quiet: QuietGate;
  /** This worker's own task queue, for work tied to its disk. The name survives a restart. */
  readonly workerQueue: string;
  /** The same for all workers on this machine with this SONDE_HOME, which can reach each other's local hosts. */
  readonly machine: string;
  /** When set, only files inside this folder may be studies or traces. */
  readonly studiesFolder?: string;
}
