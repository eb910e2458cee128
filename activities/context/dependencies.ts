import type { MeasurementLock } from '../compute/measurement-lock';
import type { ComputePool } from '../compute/pool';
import type { HostContext } from '../hosts/host';
import type { HostProviders } from '../hosts/providers';

/** What a worker gives its activities. */
export interface Dependencies extends HostContext {
  readonly hosts: HostProviders;
  readonly pool: ComputePool;
  readonly measurementLock: MeasurementLock;
  /** This worker's own task queue, for work tied to its disk. The name survives a restart. */
  readonly workerQueue: string;
  /** The same for all workers on this machine with this SONDE_HOME, which can reach each other's local hosts. */
  readonly machine: string;
  /** When set, only files inside this folder may be studies or traces. */
  readonly studiesFolder?: string;
}
