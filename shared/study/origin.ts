/** The worker that opened a run. */
export interface Opener {
  /** Of Sonde. */
  readonly version: string;
  readonly hostName: string;
  /** Such as "8 × Apple M2, 16 GiB, Darwin 23.4.0". */
  readonly hardware: string;
}

/** Where a report's figures come from. What a run did not record is absent. */
export interface Origin extends Partial<Opener> {
  /** The version that made the report, which may be later than the run's. */
  readonly drawnBy?: string;
  readonly startedAtMs?: number;
  /** When the last step of its last deployment ended. */
  readonly endedAtMs?: number;
  /** Such as `local` and `docker`. */
  readonly hostKinds?: readonly string[];
  /** Present when the samples are a table's rows. */
  readonly table?: { readonly name: string; readonly changedAtMs: number };
}
