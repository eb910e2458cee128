import type { Resource } from './trace';
import type { Warning } from './warnings';

export const PHASE_METHODS = ['crbm-hmm', 'paper', 'crbm-kmeans', 'kmeans', 'hmm'] as const;

export type PhaseMethod = (typeof PHASE_METHODS)[number];

/** What a user may choose. Everything has a default. */
export interface PhaseSettings {
  readonly method?: PhaseMethod;
  /** How many phases to tell apart. By default, as many as the traces show. */
  readonly phases?: number;
  readonly seed?: number;
  /** How many earlier rows the CRBM sees. */
  readonly history?: number;
  /** The CRBM's hidden units. */
  readonly hidden?: number;
  /** The most passes over the rows. Training ends sooner when it stops helping. */
  readonly epochs?: number;
}

export interface LearningSettings extends PhaseSettings {
  /** The traces are a study's: one workload in many configurations. A stage is then one phase at whatever level. */
  readonly isOneWorkload?: boolean;
  /** The traces have no clock, so their `t` counts rows. */
  readonly countsRows?: boolean;
}

export interface PhaseProgress {
  /** In this order: training the CRBM, finding the phases, training the forecaster. A method may skip the first. */
  readonly stage: 'crbm' | 'phases' | 'forecast';
  readonly done: number;
  /** An upper bound: a stage may end early. */
  readonly total: number;
}

/** One column's readings during one phase, in the column's own unit. */
export interface Usage {
  readonly column: string;
  readonly mean: number;
  readonly deviation: number;
  readonly peak: number;
}

/**
 * What holds work back. `cores`: it uses all the processors that it may. `thread`: one thread is always busy, and other
 * cores are free. `cpu`: it computes, and neither of those shows. `waiting`: it is asleep, as for a reply or a timer. `neighbours`: other programs took so much of the
 * processors that nothing else shows. `unknown`: the readings show no one limit.
 */
export const LIMIT_KINDS = ['cores', 'thread', 'cpu', 'disk', 'memory', 'waiting', 'neighbours', 'unknown'] as const;

export type LimitKind = (typeof LIMIT_KINDS)[number];

/** What limits a phase, or a whole run. */
export interface Limit {
  /** The limit that held for longest. It is `unknown` unless one held for at least half of the time. */
  readonly kind: LimitKind;
  /** The part of the time for which each limit held. They add up to 1. */
  readonly shares: Readonly<Partial<Record<LimitKind, number>>>;
  /** The component that is at this limit, where a deployment has several. */
  readonly component?: string;
  /** Whether more cores would make it faster. Absent when the readings do not tell. */
  readonly wantsCores?: boolean;
  /** Whole sentences: "At its limit of 2 cores for 62% of the time. More cores should help." */
  readonly text: string;
}

/** Where the time of a change went, from deployments that were measured in pairs. */
export interface PhaseChange {
  /** After less before, in seconds of the measured step. */
  readonly seconds: number;
  /** In the order of the phases. `low` and `high` are a 90% interval. The seconds add up to the whole change. */
  readonly phases: readonly {
    readonly phase: string;
    readonly seconds: number;
    readonly low: number;
    readonly high: number;
  }[];
  /** "With commit=new, a run takes 4.1 s more than with commit=old. Of that, 3.8 s is in disk-heavy." */
  readonly text: string;
}

export interface Phase {
  /** Unique, and made from the profile: `disk-heavy`, `cpu-memory-heavy`, `idle`. */
  readonly name: string;
  /** What it uses most. Absent when it uses little, or when no column is known to measure a resource. */
  readonly resource?: Resource;
  /** Its part of all the time, from 0 to 1. */
  readonly share: number;
  readonly visits: number;
  /** The mean length of a visit, in the unit of the traces' `t`. */
  readonly meanSeconds: number;
  /** A column that was never read during the phase is left out. */
  readonly usage: readonly Usage[];
  /** By name: how likely each other phase is to come next. Empty if none ever did. */
  readonly transitions: Readonly<Record<string, number>>;
  /** Only in the findings of a study whose traces record waiting. */
  readonly limit?: Limit;
}

export interface Neighbour {
  readonly trace: string;
  /** From 0, for the same fingerprint, to 1, for no phase in common. */
  readonly distance: number;
}

export interface Fingerprint {
  readonly trace: string;
  /** The part of its time in each phase, in the order of the phases. */
  readonly shares: readonly number[];
  /** Nearest first. */
  readonly neighbours: readonly Neighbour[];
}

/** Two traces that would share a host well. */
export interface Pairing {
  readonly traces: readonly [string, string];
  /** From 0, when they never want the same resource, to 1, when they want the same ones all the time. */
  readonly contention: number;
}

/** Small however many traces there were, since it is a workflow's result. */
export interface PhaseFindings {
  readonly method: PhaseMethod;
  readonly traceCount: number;
  readonly rowCount: number;
  /** The traces have no clock, so every length of time is a number of rows. */
  readonly countsRows?: boolean;
  /** Cells that were blank, or -1 for "not available". */
  readonly missingReadings: number;
  /** Pauses in a trace's clock. Their time counts toward no phase. */
  readonly gaps: number;
  /** A label is an index into this list. `usage` is cut to the most telling columns; the model has them all. */
  readonly phases: readonly Phase[];
  /** Of the first few traces. The model has them all. */
  readonly fingerprints: readonly Fingerprint[];
  /** The best few, best first. */
  readonly pairings: readonly Pairing[];
  readonly warnings: readonly Warning[];
  /** What limits the measured step over all its phases. It and the rest are only for a study's traces. */
  readonly limit?: Limit;
  /** Present when a comparison, or the challenger of a baseline, clearly changes how long the measured step takes. */
  readonly change?: PhaseChange;
  /** Why the study's own numbers may mislead. The study repeats them among its warnings. */
  readonly measurementWarnings?: readonly Warning[];
}
