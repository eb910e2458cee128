import { forest } from './forest';
import { gaussianProcess } from './gaussian-process';
import { mlpCommittee } from './mlp-committee';
import { linear, modelTree } from './model-tree';
import type { Regressor } from './regressor';

export type RegressorName = 'gaussian-process' | 'linear' | 'model-tree' | 'random-forest' | 'mlp-committee';

/** By the name that a model file gives them. */
export const REGRESSORS: Readonly<Record<RegressorName, Regressor>> = {
  'gaussian-process': gaussianProcess,
  linear,
  'model-tree': modelTree,
  'random-forest': forest,
  'mlp-committee': mlpCommittee,
};
