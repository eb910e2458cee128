import type { SamplerSettings } from '../../study/study';
import type { Sampler } from '../sampler';
import { dta } from './dta';
import { dtaPaper } from './dta-paper';
import { panic } from './panic';
import { uncertainty } from './uncertainty';
import { uniform } from './uniform';

export const SAMPLERS: Readonly<Record<SamplerSettings['name'], Sampler>> = {
  dta,
  'dta-paper': dtaPaper,
  uniform,
  uncertainty,
  panic,
};
