import type { Configuration } from '../space/dimension';
import type { SpaceDefinition } from '../space/space';
import type { HostSpec } from './hosts/kinds';
import type { PhaseSettings } from './phases';
import type { Prior } from './prior';

/** What sampling, modelling and advice need to know. `sonde simulate` and `sonde fit` make one from a table. */
export interface Problem {
  readonly name: string;
  readonly space: SpaceDefinition;
  /** Never empty. Every one is modelled. */
  readonly metrics: readonly Metric[];
  readonly budget: Budget;
  readonly seed: number;
  readonly sampler: SamplerSettings;
  /** Always measured, before anything else. */
  readonly include: readonly Configuration[];
  /** How many deployments run at once. */
  readonly parallel: number;
  /** An expression over the dimensions: the cost of an hour. */
  readonly cost?: string;
  readonly goal?: Goal;
  /** The configuration that runs today. It is measured again through the study, as a control. */
  readonly baseline?: Configuration;
  readonly compare?: CompareSettings;
  /** What a study's `prior` names, once it has been read. A parsed study file never has this. */
  readonly priors?: readonly Prior[];
}

/** Two variants, measured in interleaved pairs. */
export interface CompareSettings {
  /** It has exactly two values, and the first is "before". */
  readonly dimension: string;
  /** A change smaller than this fraction counts as none. */
  readonly tolerance: number;
}

/** A smaller change counts as none, in a comparison or against a baseline. */
export const DEFAULT_TOLERANCE = 0.03;

/** A study file after parsing: checked, with shorthands expanded and defaults filled in. Plain JSON. */
export interface Study extends Problem {
  readonly repeats: number;
  readonly warmup: number;
  readonly env: Readonly<Record<string, string>>;
  /** Names of variables in the worker's environment. */
  readonly secrets: readonly string[];
  /** Paths inside the study file's folder that travel with the study. */
  readonly files?: readonly string[];
  /** Text is the id of an earlier study, or the path of a table. */
  readonly reuse: readonly (string | ReuseSource)[];
  /** The ids of related studies, and the paths of their models or tables. */
  readonly prior?: readonly string[];
  readonly hosts: Readonly<Record<string, HostSpec>>;
  readonly components: readonly Component[];
  readonly telemetry: TelemetrySettings | false;
  readonly phases: PhaseOptions | false;
  readonly notify?: Webhook;
}

export interface ReuseSource {
  /** The id of an earlier study, or the path of a table from the study file's folder. */
  readonly from: string;
  /** What its samples ran with, for the dimensions that they lack. */
  readonly assume?: Configuration;
  /** The user's word that the scripts, as they are now, would measure the same. */
  readonly isChangeOk?: true;
}

export interface Metric {
  readonly name: string;
  readonly better: 'lower' | 'higher';
  readonly min?: number;
  readonly max?: number;
  /** Its first group is the value, in the measured step's output. */
  readonly regex?: string;
  /** The path to the value in the JSON that the measured step prints: `results[0].mean`. */
  readonly json?: string;
  /** Where `regex` or `json` looks instead of the output: a file inside the replica's folder. */
  readonly file?: string;
  /** What its values are in, such as `ms`. A value that is printed in another unit is converted. */
  readonly unit?: string;
}

/** How a value breaks its metric's bounds, as in "below its min of 0". Undefined when it does not, or is missing. */
export function breachOf({ min = -Infinity, max = Infinity }: Metric, value: number): string | undefined {
  if (value < min) return `below its min of ${min}`;
  return value > max ? `above its max of ${max}` : undefined;
}

export interface Budget {
  /** A hard cap, failed and verifying deployments included. */
  readonly deployments: number;
  /** No deployment starts after this much time. */
  readonly timeMs?: number;
  /** Hourly cost times the time deployed, summed. */
  readonly cost?: number;
  /** Sampling stops once every metric's typical held-out error is at most this fraction. */
  readonly targetError?: number;
}

export const SAMPLER_NAMES = ['dta', 'dta-paper', 'uniform', 'uncertainty', 'panic'] as const;

export type SamplerName = (typeof SAMPLER_NAMES)[number];

/** What the rest of Sonde needs to know about a sampler. */
export interface SamplerCapabilities {
  /** Its samples are modelled as the paper does it: on a linear scale, by the best of the paper's regressors. */
  readonly usesPaperModels: boolean;
  /** A goal takes over its exploring. It never does for one of the paper's baselines, which must stay as published. */
  readonly followsGoal: boolean;
}

export const SAMPLER_CAPABILITIES: Readonly<Record<SamplerName, SamplerCapabilities>> = {
  dta: { usesPaperModels: false, followsGoal: true },
  'dta-paper': { usesPaperModels: true, followsGoal: false },
  uniform: { usesPaperModels: false, followsGoal: false },
  uncertainty: { usesPaperModels: false, followsGoal: false },
  panic: { usesPaperModels: false, followsGoal: false },
};

export interface SamplerSettings {
  readonly name: SamplerName;
  /** Deployments in each round. The sampler decides when it is not given. */
  readonly batch?: number;
  /** The weights of a region's score in Equation 2 of the adaptive-profiling paper. */
  readonly weights: { readonly error: number; readonly size: number; readonly cost: number };
}

export const DEFAULT_SEED = 1;
export const DEFAULT_SAMPLER: SamplerSettings = { name: 'dta', weights: { error: 1, size: 0.5, cost: 0 } };

/** Its expressions may name dimensions, metrics and `cost`, and with a baseline `baseline.METRIC` and `baseline.cost`. */
export interface Goal {
  readonly direction: 'minimize' | 'maximize';
  readonly objective: string;
  readonly require: readonly string[];
  /** Dimensions that are facts, not choices. */
  readonly given: Configuration;
  /** Deployments of the budget kept to confirm the answer. */
  readonly verify: number;
  /** A run is stopped once it is this many times worse than the best so far. */
  readonly cutoff?: number;
}

const MOST_VERIFIED_BY_DEFAULT = 6;
const BUDGET_PER_VERIFICATION = 6;

/** How many of a budget's deployments are kept to verify a goal that does not say. */
export function defaultVerify(deployments: number): number {
  return Math.min(MOST_VERIFIED_BY_DEFAULT, Math.floor(deployments / BUDGET_PER_VERIFICATION));
}

export interface Component {
  readonly name: string;
  /** A key of the study's `hosts`. */
  readonly host: string;
  /** An expression over the dimensions. */
  readonly replicas: string;
  /** Paths to snapshot beside the working directory; false for no snapshots at all. */
  readonly snapshot: readonly string[] | false;
  readonly steps: readonly Step[];
}

/** Text runs in a shell; a list is a program and its arguments. */
export type Command = string | readonly string[];

export interface StepReference {
  readonly component: string;
  readonly step: string;
}

export interface OutputReference extends StepReference {
  readonly output: string;
}

export interface Step {
  readonly id: string;
  readonly command: Command;
  /** A service keeps running until teardown. */
  readonly isService: boolean;
  readonly ready?: Readiness;
  /** True for exactly one step of a study, whose component has one replica. */
  readonly measure: boolean;
  readonly timeoutMs?: number;
  readonly needs: readonly StepReference[];
  /** By the name of the variable that the script sees. */
  readonly inputs: Readonly<Record<string, OutputReference>>;
  /** Variables that each get a free port, seen by this and the replica's later steps. */
  readonly ports: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  /** The only dimensions that it sees, so that kept hosts need not run it again. Absent: it sees all, and always runs. */
  readonly uses?: readonly string[];
  /** Patterns of the files to keep, inside the replica's folder. */
  readonly artifacts?: readonly string[];
  readonly teardown?: Command;
  readonly retry: { readonly attempts: number; readonly transientAttempts: number; readonly backoffMs: number };
}

/** A port is a number, or the name of a variable from `ports`. */
export type Readiness = { readonly timeoutMs: number } & (
  | { readonly kind: 'port'; readonly port: number | string }
  /** `url` is a path such as `/health` when `port` is given, and otherwise a whole URL. */
  | { readonly kind: 'http'; readonly url: string; readonly port?: number | string }
  | { readonly kind: 'run'; readonly command: Command }
);

export interface TelemetrySettings {
  /** It suits itself to the length of the run when not given. */
  readonly intervalMs?: number;
  /** Runs at each reading and prints `name=value` lines: the user's own columns. */
  readonly run?: Command;
  readonly prometheus?: {
    readonly url: string;
    /** PromQL, by the name of the column. */
    readonly queries: Readonly<Record<string, string>>;
    /** The name of the secret that holds a bearer token. */
    readonly tokenSecret?: string;
  };
}

export interface PhaseOptions extends PhaseSettings {
  /** The columns to use, and those to leave out. A name may hold `*`. */
  readonly columns?: readonly string[];
  readonly ignore?: readonly string[];
}

export interface Webhook {
  readonly url: string;
  /** The name of the secret that signs each delivery. */
  readonly secret?: string;
}

const MORE_IS_BETTER =
  /(^|_)(throughput|goodput|bandwidth|[tqr]ps|i?ops|fps|[kmg]bps|[kmg]?b_s|per_s(ec(ond)?)?|speed(up)?|score|accuracy|hits?|efficiency)(_|$)/;
const LESS_IS_BETTER = /(^|_)(time|latency|duration|errors?|failed|loss|cost|ms|us|ns)(_|$)/;

/** A guess from the name, for a metric that does not say `better`. Output always states the direction that it used. */
export function defaultDirection(name: string): Metric['better'] {
  const words = name
    .replace(/([a-z]{2})([A-Z])/g, '$1_$2')
    .toLowerCase()
    .replace(/\/s(ec)?\b/, '_per_s')
    .replace(/[^a-z0-9]+/g, '_');
  return MORE_IS_BETTER.test(words) && !LESS_IS_BETTER.test(words) ? 'higher' : 'lower';
}
