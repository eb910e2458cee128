import { z } from 'zod';
import { InputError } from '../errors';
import { MOST_PHASES } from '../study/file/phase-settings';
import { parseJson } from '../text/json';
import { type Crbm, PHASE_MODEL_FORMAT, PHASE_MODEL_VERSION, type PhaseModel, phaseModelSchema } from './base/model';
import type { NumberTable } from './base/series';
import { CONTEXT_SIZE, HORIZON } from './forecast/frame';
import { statisticCount } from './hmm/hmm';
import { featureCount } from './methods/coder';
import { encodedWidth } from './readings/encoding';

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
  const { data, error } = phaseModelSchema.safeParse(value);
  const fault = data ? partOfWrongSize(data) : error.issues[0].path.join('.');
  if (data && fault === undefined) return data;
  throw new InputError(
    `${fileName} is damaged at "${fault}". Export it again, or train it again with \`sonde phases\`.`,
  );
}

/** The first part of a model whose size does not fit the others. The kernels trust these sizes. */
function partOfWrongSize(model: PhaseModel): string | undefined {
  const { phases, phaseOfState, visitSeconds, columns, encoding } = model;
  const { coder, hmm } = model.labeller;
  const states = phaseOfState.length;
  const width = encodedWidth(encoding);
  const scaled = Math.max(1, encoding.scales.length);
  const statistics = statisticCount(hmm.statistics, featureCount(width, coder));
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
    'labeller.hmm.coefficients': hasShape(hmm.coefficients, states, statistics),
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
