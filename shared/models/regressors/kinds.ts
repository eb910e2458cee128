import type { Regressor } from '../regressor';
import { forest } from './forest';
import { gaussianProcess } from './gaussian-process';
import { linear } from './linear';
import { mlpCommittee } from './mlp-committee';
import { modelTree } from './model-tree';

/** By the name that a model file gives them. */
export const REGRESSORS = {
  'gaussian-process': gaussianProcess,
  linear,
  'model-tree': modelTree,
  'random-forest': forest,
  'mlp-committee': mlpCommittee,
} satisfies Record<string, Regressor>;

export type RegressorName = keyof typeof REGRESSORS;

export function regressorNamed(name: RegressorName): Regressor {
  return REGRESSORS[name];
}
