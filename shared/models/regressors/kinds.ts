import { forest } from './forest';
import { gaussianProcess } from './gaussian-process';
import { mlpCommittee } from './mlp-committee';
import { linear, modelTree } from './model-tree';
import type { Regressor } from './regressor';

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
