import type { Table } from '../formats/table';
import { DEFAULT_SAMPLER, DEFAULT_SEED, type Problem } from './study';

/** A table as a study whose space is its rows, and whose budget covers them all. */
export function problemOfTable(name: string, { space, metrics, samples }: Table): Problem {
  const budget = { deployments: samples.length };
  return { name, space, metrics, budget, seed: DEFAULT_SEED, sampler: DEFAULT_SAMPLER, include: [], parallel: 1 };
}
