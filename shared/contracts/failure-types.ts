/** The `type` of every ApplicationFailure that Sonde raises. */
export type FailureType =
  /** The study, a file or an option is wrong. Never retried. */
  | 'BadInput'
  /** This worker's store is not the one that holds the study. */
  | 'StoreNotShared'
  /** The first deployments all failed, or none measured anything. */
  | 'NothingMeasured'
  /** Hosts cannot be had as described: wrong credentials, an unknown image, a limit that cannot be enforced. */
  | 'HostRefused'
  /** A host, its worker or one of its services is gone. The deployment starts again. */
  | 'HostLost'
  /** One attempt of a step failed, and another follows. */
  | 'StepFailed'
  /** Sampling, fitting or training broke down. It is deterministic, so it is not retried. */
  | 'ComputationFailed'
  /** An activity kept failing for a reason that waiting does not mend, such as a damaged store. */
  | 'WorkerFailed'
  /** A webhook was not delivered. */
  | 'NotDelivered';
