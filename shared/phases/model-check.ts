import { MOST_PHASES } from '../study/file/phase-settings';
import type { Crbm } from './crbm/crbm';
import { CONTEXT_SIZE, HORIZON } from './forecast/frame';
import { statisticCount } from './hmm/hmm';
import { featureCount } from './methods/features';
import type { PhaseModel } from './model';
import { encodedWidth } from './readings/encoding';
import type { Table } from './series';

/** The first part of a model whose size does not fit the others. The kernels trust these sizes. */
export function misfitOf({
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

function hasShape(table: Table, rows: number, columns: number): boolean {
  return table.length === rows && hasWidth(table, columns);
}

function hasWidth(table: Table, columns: number): boolean {
  return table.every((row) => row.length === columns);
}
