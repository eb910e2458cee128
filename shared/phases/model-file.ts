import { z } from 'zod';
import { InputError } from '../errors';
import { MOST_PHASES } from '../study/file/phase-settings';
import { PHASE_METHODS } from '../study/phases';
import { RESOURCES } from '../study/trace';
import { parseJson } from '../text/json';
import type { NumberTable } from './base/series';
import type { Crbm } from './crbm/crbm';
import { CONTEXT_SIZE, HORIZON } from './forecast/frame';
import { statisticCount } from './hmm/hmm';
import { featureCount } from './methods/coder';
import { PHASE_MODEL_FORMAT, PHASE_MODEL_VERSION, type PhaseModel } from './model';
import { encodedWidth } from './readings/encoding';

const number = z.number();
const positive = number.positive();
const count = z.int().nonnegative();
const table = z.array(z.array(number).min(1)).min(1);
const resource = z.enum(RESOURCES).optional();
const crbm = z.object({ weights: table, toHidden: table, toVisible: table });
const windowCrbm = { history: count, lead: count, noise: positive, crbm };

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

const forecaster = z.object({
  spread: positive,
  crbm,
  errorRanges: z.array(z.tuple([number, number])),
});

const scale = z.object({
  column: z.string(),
  low: number,
  high: number,
  knee: positive.optional(),
  centre: number,
  spread: positive,
});

const coder = z.discriminatedUnion('kind', [
  z.object({ ...windowCrbm, kind: z.enum(['probabilities', 'bits']) }),
  z.object({ ...windowCrbm, kind: z.literal('rhythm'), reach: count, projection: table }),
]);

const hmm = z.object({
  statistics: z.enum(['linear', 'quadratic']),
  coefficients: table,
  logStart: z.array(number),
  logTransition: table,
});

const schema: z.ZodType<PhaseModel> = z.object({
  format: z.literal(PHASE_MODEL_FORMAT),
  version: z.literal(PHASE_MODEL_VERSION),
  method: z.enum(PHASE_METHODS),
  phases: z.array(phase).min(1).max(MOST_PHASES),
  fingerprints: z.array(fingerprint),
  stepSeconds: positive,
  visitSeconds: table,
  columns: z.array(
    z.object({ name: z.string(), resource, low: number, high: number, forecaster: forecaster.optional() }),
  ),
  encoding: z.object({
    scales: z.array(scale),
    donors: z.object({ rows: table, weights: z.array(positive) }),
    projection: table.optional(),
  }),
  labeller: z.object({ coder: coder.optional(), hmm }),
  phaseOfState: z.array(count),
});

const header = z.object({ format: z.literal(PHASE_MODEL_FORMAT), version: z.unknown() });

const REMEDY = 'Give the phase-model.json that `sonde phases` writes.';

export function parsePhaseModel(text: string, fileName: string): PhaseModel {
  const value = parseJson(text, () => `${fileName} is not valid JSON: it is damaged, or not a phase model. ${REMEDY}`);
  const head = header.safeParse(value).data;
  if (!head) throw new InputError(`${fileName} is not a phase model. ${REMEDY}`);
  if (typeof head.version === 'number' && head.version > PHASE_MODEL_VERSION) {
    throw new InputError(
      `${fileName} has format version ${head.version}, from a newer Sonde; this one reads up to version ${PHASE_MODEL_VERSION}. Upgrade Sonde.`,
    );
  }
  const { data, error } = schema.safeParse(value);
  const fault = data ? partOfWrongSize(data) : error.issues[0].path.join('.');
  if (data && fault === undefined) return data;
  throw new InputError(
    `${fileName} is damaged at "${fault}". Export it again, or train it again with \`sonde phases\`.`,
  );
}

/** The first part of a model whose size does not fit the others. The kernels trust these sizes. */
function partOfWrongSize({
  phases,
  phaseOfState,
  visitSeconds,
  columns,
  encoding,
  labeller: { coder, hmm },
}: PhaseModel): string | undefined {
  const states = phaseOfState.length;
  const width = encodedWidth(encoding);
  const scaled = Math.max(1, encoding.scales.length);
  const fits = {
    phaseOfState: states <= MOST_PHASES && phaseOfState.every((phase) => phase < phases.length),
    visitSeconds: visitSeconds.length === phases.length,
    columns: columns.every(({ forecaster }) => !forecaster || crbmFits(forecaster.crbm, CONTEXT_SIZE, HORIZON)),
    'encoding.scales': encoding.scales.every(({ low, high, knee }) => low < high && (!knee || low >= 0)),
    'encoding.donors': hasWidth([...encoding.donors.rows, encoding.donors.weights], scaled),
    'encoding.projection': hasWidth(encoding.projection ?? [], 1 + scaled),
    'labeller.coder.crbm':
      !coder || (coder.lead <= coder.history && crbmFits(coder.crbm, coder.history * width, width)),
    'labeller.coder.projection':
      coder?.kind !== 'rhythm' || hasWidth(coder.projection, 1 + coder.crbm.weights[0].length),
    'labeller.hmm.coefficients': hasShape(
      hmm.coefficients,
      states,
      statisticCount(hmm.statistics, featureCount(width, coder)),
    ),
    'labeller.hmm.logStart': hmm.logStart.length === states,
    'labeller.hmm.logTransition': hasShape(hmm.logTransition, states, states),
  };
  return Object.entries(fits).find(([, doesFit]) => !doesFit)?.[0];
}

function crbmFits({ weights, toHidden, toVisible }: Crbm, context: number, visible: number): boolean {
  const hidden = weights[0].length;
  return (
    hasShape(weights, visible, hidden) &&
    hasShape(toHidden, 1 + context, hidden) &&
    (hasShape(toVisible, 1, visible) || hasShape(toVisible, 1 + context, visible))
  );
}

function hasShape(table: NumberTable, rows: number, columns: number): boolean {
  return table.length === rows && hasWidth(table, columns);
}

function hasWidth(table: NumberTable, columns: number): boolean {
  return table.every((row) => row.length === columns);
}
