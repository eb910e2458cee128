import type { SamplerSettings } from '../../study/study';
import type { Sampler } from '../sampler';
import { dtaPaper } from './dta-paper';
import { panic } from './panic';
import { uniform } from './uniform';

export const SAMPLERS: Readonly<Record<SamplerSettings['name'], Sampler>> = {
  dta: dtaPaper,
  'dta-paper': dtaPaper,
  uniform,
  uncertainty: uniform,
  panic,
};
