import { z } from 'zod';
import { MOST_PHASES } from '../../study/file/phase-settings';
import { PHASE_METHODS } from '../../study/phases';
import { RESOURCES } from '../../study/trace';

export const PHASE_MODEL_FORMAT = 'sonde-phase-model';
export const PHASE_MODEL_VERSION = 1;

type DeepReadonly<Value> = { readonly [Key in keyof Value]: DeepReadonly<Value[Key]> };
type Parsed<Schema> = DeepReadonly<z.infer<Schema>>;

const number = z.number();
const positive = number.positive();
const count = z.int().nonnegative();
const table = z.array(z.array(number).min(1)).min(1);
const resource = z.enum(RESOURCES).optional();

const phase = z.object({
  name: z.string(),
  resource,
  share: number,
  visits: count,
  meanSeconds: number,
  usage: z.array(z.object({ column: z.string(), mean: number, deviation: number, peak: number })),
  transitions: z.record(z.string(), number.nonnegative()),
});

const fingerprint = z.object({
  trace: z.string(),
  shares: z.array(number),
  neighbours: z.array(z.object({ trace: z.string(), distance: number })),
});

/**
 * A conditional restricted Boltzmann machine (Taylor, Hinton and Roweis, 2007), with Gaussian visible units of unit
 * variance and binary hidden units. The context, such as the preceding rows, shifts the biases of both.
 */
export type Crbm = Parsed<typeof crbm>;
const crbm = z.object({
  /** visible × hidden */
  weights: table,
  /** (1 + context) × hidden: the biases, then the weights from the context. */
  toHidden: table,
  /** (1 + context) × visible: the biases, then the autoregressive weights, which a machine may do without. */
  toVisible: table,
});

/** A small CRBM for one column. Its visible units are the next steps, and its context is the past. */
export type Forecaster = Parsed<typeof forecaster>;
const forecaster = z.object({
  /** The column's deviation in training. */
  spread: positive,
  crbm,
  /** For each step, in a frame's units: how far below and above to expect the reading. Empty if too few were seen. */
  errorRanges: z.array(z.tuple([number, number])),
});

/** What the model keeps of one column. `low` and `high` are its smallest and its largest reading in training. */
export type TrainedColumn = Parsed<typeof column>;
const column = z.object({ name: z.string(), resource, low: number, high: number, forecaster: forecaster.optional() });

/** How a column's readings become z-scores. */
export type ColumnScale = Parsed<typeof scale>;
const scale = z.object({
  column: z.string(),
  /** Readings are first held within these, so that one wild value cannot flatten the rest. */
  low: number,
  high: number,
  /** For a skewed column: well above this, readings count by their logarithm. */
  knee: positive.optional(),
  centre: number,
  spread: positive,
});

/** The rows from which missing readings are copied, as in hot-deck imputation. */
export type Donors = Parsed<typeof donors>;
const donors = z.object({
  rows: table,
  /** How much each column counts toward the likeness of two rows. A noisy one counts for little. */
  weights: z.array(positive),
});

/**
 * How readings become the series that every method works on: z-scores, with no holes, in a few columns. It has a
 * projection only when there are too many columns to estimate a full covariance for each state.
 */
export type ReadingEncoding = Parsed<typeof encoding>;
const encoding = z.object({ scales: z.array(scale), donors, projection: table.optional() });

export type WindowCrbm = Parsed<typeof windowCrbm>;
const windowCrbm = z.object({
  /** The rows of context. */
  history: count,
  /** How far a window's last row lies beyond the row that it stands for. Half the history centres it. */
  lead: count,
  /** Readings are divided by this: the deviation that the visible units are taken to have. */
  noise: positive,
  crbm,
});

/** What is made of a CRBM's code, which is the probability of each hidden unit at each row. */
export type Coder = Parsed<typeof coder>;
const coder = z.discriminatedUnion('kind', [
  windowCrbm.extend({ kind: z.enum(['probabilities', 'bits']) }),
  // The readings, and beside them a few combinations of the code of their movement, averaged within `reach`.
  windowCrbm.extend({ kind: z.literal('rhythm'), reach: count, projection: table }),
]);

/**
 * A hidden Markov model whose emissions are an exponential family: a row's log-likelihood in a state is the dot product
 * of the state's coefficients with the row's statistics. That makes both steps of training matrix products.
 */
export type Hmm = Parsed<typeof hmm>;
const hmm = z.object({
  /** `linear` is 1 and the row's values; `quadratic` is the lower triangle of that vector's outer product, by rows. */
  statistics: z.enum(['linear', 'quadratic']),
  /** states × statistics */
  coefficients: table,
  logStart: z.array(number),
  /** from × to */
  logTransition: table,
});

/** What every method trains. Without a coder, the HMM sees the readings alone. Clusters are an HMM of free switches. */
export type Labeller = Parsed<typeof labeller>;
const labeller = z.object({ coder: coder.optional(), hmm });

/** What phase-model.json holds: plain JSON, and all that labelling and forecasting need. */
export type PhaseModel = Parsed<typeof phaseModelSchema>;
export const phaseModelSchema = z.object({
  format: z.literal(PHASE_MODEL_FORMAT),
  version: z.literal(PHASE_MODEL_VERSION),
  method: z.enum(PHASE_METHODS),
  /** A label is an index into this list. */
  phases: z.array(phase).min(1).max(MOST_PHASES),
  fingerprints: z.array(fingerprint),
  /** The usual time between the rows of the training traces. */
  stepSeconds: positive,
  /** The training traces had no clock, so every length of time here is a number of rows. */
  countsRows: z.boolean().optional(),
  /** For each phase, evenly spaced quantiles of the length of a visit. */
  visitSeconds: table,
  columns: z.array(column),
  encoding,
  labeller,
  /** For each of the labeller's states. Several may belong to one phase. */
  phaseOfState: z.array(count),
});
