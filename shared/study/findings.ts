import type { Configuration, Value } from '../space/dimension';
import type { Size } from '../space/size';
import type { BaselineFindings } from './baseline';
import type { ComparisonFindings } from './comparison';
import type { FailureCause } from './failure-cause';
import type { PriorFindings } from './prior';
import type { FailingStatus, StatusCounts } from './sample';
import type { Goal } from './study';
import type { Warning } from './warnings';

/**
 * The first three are the parts of the budget. `space`: every configuration was deployed. `search`: no other
 * configuration was found, though there may be some. `finished`: on request. `decided`: a comparison has its verdict.
 */
export type StopReason = 'deployments' | 'cost' | 'time' | 'space' | 'search' | 'target-error' | 'finished' | 'decided';

/** A metric's predicted value. */
export interface Estimate {
  readonly value: number;
  /** The 90% interval of what a deployment would measure. */
  readonly low: number;
  readonly high: number;
}

/** Each metric's typical held-out error, as a fraction, as planning saw it after so many deployments. */
export interface RoundErrors {
  readonly deployments: number;
  readonly errors: Readonly<Record<string, number>>;
}

/** The best that has been measured so far, by the goal or else by the first metric. */
export interface BestSoFar {
  readonly configuration: Configuration;
  /** The goal's expression, or the metric's name. */
  readonly objective: string;
  readonly value: number;
  readonly evidence: Exclude<Evidence, 'predicted'>;
}

/** `predicted`: never deployed. `measured`: deployed while exploring. `verified`: deployed to check it, and it held. */
export type Evidence = 'predicted' | 'measured' | 'verified';

/** How a configuration lies beyond the samples. Empty for one that does not. */
export interface Extrapolation {
  /** Its estimates come from a scaling law. */
  readonly extrapolated?: true;
  /** For each dimension that is beyond them, the measured value from which the law starts. */
  readonly extrapolatedFrom?: Configuration;
  /** Its estimates are guesses, since it changes dimensions that never varied. These are the values that ran. */
  readonly onlyMeasuredAt?: Configuration;
}

/** A configuration, judged by a goal. */
export interface Option extends Extrapolation {
  readonly configuration: Configuration;
  readonly evidence: Evidence;
  /** The value of the goal's objective, by the estimates in `metrics`. */
  readonly objective: number;
  /** Of an hour, when the study has a cost. */
  readonly cost?: number;
  /** Smoothed estimates, with the 90% interval of a further deployment. */
  readonly metrics: Readonly<Record<string, Estimate>>;
  /** How many deployments ended `ok`, and their medians: of those that verified it, if any did. */
  readonly measured?: { readonly metrics: Readonly<Record<string, number>>; readonly deployments: number };
  /** That a deployment ends `ok` and meets every requirement. */
  readonly chance: number;
  /** The requirements that it was measured or is predicted to miss. */
  readonly unmet: readonly string[];
}

export interface Recommendation {
  readonly goal: Goal;
  /** Absent when nothing qualifies. */
  readonly answer?: Option;
  /** When nothing qualifies: what comes closest. Absent when nothing can run at all. */
  readonly nearest?: Option;
  /** The next best that qualify, in order. */
  readonly alternatives: readonly Option[];
  /** Better than the answer if it holds, but not proven: worth a deployment. */
  readonly promising?: Option;
}

/** What one dimension does to a metric in a rule's region, as the samples there bear out. */
export interface Trend {
  readonly dimension: string;
  /**
   * `rises` and `falls` hold from end to end. `lowest` and `highest` set `to` against every other value, and `lower`
   * only against `from`.
   */
  readonly kind: 'rises' | 'falls' | 'lowest' | 'highest' | 'lower';
  readonly from: Value;
  readonly to: Value;
  /** From `from` to `to`: a fraction if the metric is always positive, and otherwise a difference. */
  readonly change: number;
}

/** A part of the space where a metric behaves in one way. */
export interface Rule {
  /** Such as `nodes > 12`. All hold; none means everywhere. */
  readonly conditions: readonly string[];
  /** Of the space's configurations that are likely to run, as a fraction. */
  readonly share: number;
  /** The median of the metric here. */
  readonly typical: number;
  /** The samples here agree that the metric hardly varies. */
  readonly isFlat: boolean;
  /** The dimensions of the conditions that were shown to make no difference here. */
  readonly flatIn: readonly string[];
  /** The largest first. */
  readonly trends: readonly Trend[];
  /** All of it in words: "nodes > 12: time is flat, about 41". */
  readonly text: string;
}

export interface Importance {
  readonly dimension: string;
  /** Of the effects that were seen. The shares add up to 1, or all are 0. Only `effect` tells what a 0 means. */
  readonly share: number;
  /** `none`: the samples show that it has under 5% of the effects. `unknown`: they are too few to tell. */
  readonly effect: 'seen' | 'none' | 'unknown';
}

/** A part of the space where deployments end in one way other than `ok`, more often than chance would explain. */
export interface FailureRegion {
  readonly status: FailingStatus;
  /** `always`: nothing here ran, and the samples suggest that nothing will. */
  readonly frequency: 'always' | 'often';
  /** Such as `workers >= 7`. All hold. */
  readonly conditions: readonly string[];
  /** How many configurations were deployed here, how many ended with `status`, and how many `ok`. */
  readonly deployed: number;
  readonly failed: number;
  readonly ran: number;
  /** All of it in words: "fails where static and leak (4 of 4 configurations tried)". */
  readonly text: string;
}

export interface Best {
  readonly configuration: Configuration;
  readonly value: number;
}

export interface MetricFindings {
  readonly better: 'lower' | 'higher';
  readonly regressor: string;
  /** Absent when there are too few samples to hold any out. `typical` is a fraction of the measured value. */
  readonly heldOutError?: { readonly typical: number; readonly nmse: number };
  /** The held-out error as a sentence, and what the priors did for it. */
  readonly accuracy: string;
  /** Present when some prior has this metric. */
  readonly priors?: readonly PriorFindings[];
  readonly best: {
    /** The best single measurement, which may be luck. */
    readonly measured: Best;
    /** The best smoothed estimate in the whole space. Its configuration may have been deployed. */
    readonly predicted?: Best & Estimate & { readonly evidence: Evidence };
    /** The best median among the configurations that were deployed to verify them, and met the goal. */
    readonly verified?: Best;
  };
  /** Every dimension, the most important first. */
  readonly importance: readonly Importance[];
  readonly rules: readonly Rule[];
}

/** The configurations that no other beats in both hourly cost and the metric, the cheapest first. */
export interface ParetoFront {
  readonly metric: string;
  readonly points: readonly (Best & Estimate & { readonly cost: number; readonly evidence: Evidence })[];
}

export interface FindingWarning extends Warning {
  readonly kind:
    | 'no-model'
    | 'failures'
    | 'timeouts'
    | 'baseline-failed'
    | 'unproven-changes'
    | 'drift'
    | 'possible-drift'
    | 'noise'
    | 'wild-samples'
    | 'cliff'
    | 'small-budget'
    | 'constant-metric'
    | 'goal-unmet'
    | 'extrapolated'
    | 'never-varied'
    | 'unverified';
}

/** What a study found. It is small, since it is the workflow's result. */
export interface Findings {
  readonly name: string;
  /** This study's own deployments, or a table's rows. */
  readonly counts: StatusCounts;
  /** Samples from earlier studies. */
  readonly reused: number;
  /** The number of configurations in the space: an estimate when it is huge and constrained. */
  readonly spaceSize: number;
  /** Present when `spaceSize` is an estimate. */
  readonly isSizeEstimated?: true;
  /** What is proved of the size, present when the estimate cannot be trusted to 20%. */
  readonly spaceSizeBounds?: Size['bounds'];
  /** Hourly cost times the time deployed, summed. */
  readonly spent?: number;
  /** By metric. Empty when no deployment ended `ok`. */
  readonly metrics: Readonly<Record<string, MetricFindings>>;
  /** Present when some deployments did not end `ok`, and the samples show where. */
  readonly failureRegions?: readonly FailureRegion[];
  /** Present when some deployments did not end `ok`. The commonest comes first. */
  readonly failureCauses?: readonly FailureCause[];
  /** Present when the study has a goal. */
  readonly recommendation?: Recommendation;
  /** Present when the study has a `baseline`. */
  readonly baseline?: BaselineFindings;
  /** Present when the study has `compare`. */
  readonly comparison?: ComparisonFindings;
  /** Present when the study has a cost. */
  readonly pareto?: ParetoFront;
  readonly warnings: readonly Warning[];
}
