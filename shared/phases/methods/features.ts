import type { Crbm } from '../crbm/crbm';
import { CrbmMachine } from '../crbm/machine';
import { type Windowing, windowsOf } from '../crbm/windows';
import { type Projection, project } from '../projection';
import { rollingMean, type Series, sideBySide } from '../series';

export interface WindowCrbm extends Windowing {
  readonly crbm: Crbm;
}

/** What is made of a CRBM's code, which is the probability of each hidden unit at each row. */
export type Coder = WindowCrbm &
  (
    | { readonly kind: 'probabilities' | 'bits' }
    /** The readings, and beside them a few combinations of the code, averaged over the rows within `reach`. */
    | { readonly kind: 'rhythm'; readonly reach: number; readonly projection: Projection }
  );

const BATCH_SIZE = 128;

export function codeOf(series: Series, coder: WindowCrbm): Series {
  return { ...new CrbmMachine(coder.crbm, BATCH_SIZE).encode(windowsOf(series, coder)), runs: series.runs };
}

export function featuresOf(series: Series, coder: Coder | undefined): Series {
  if (!coder) return series;
  const code = codeOf(series, coder);
  if (coder.kind === 'rhythm') return sideBySide(series, rollingMean(project(code, coder.projection), coder.reach));
  return coder.kind === 'bits' ? { ...code, values: code.values.map(Math.round) } : code;
}

export function featureCount(width: number, coder: Coder | undefined): number {
  if (!coder) return width;
  return coder.kind === 'rhythm' ? width + coder.projection.length : coder.crbm.weights[0].length;
}
