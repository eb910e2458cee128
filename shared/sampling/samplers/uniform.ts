import { growingBatch, type Sampler } from '../sampler';

/** The paper's UNI. It still goes in rounds, to learn where deployments fail and to notice a target error. */
export const uniform: Sampler = {
  batchSize: (_problem, sampleCount) => growingBatch(sampleCount, 0.4),
  propose: (survey, count) => ({ points: survey.draw(count) }),
};
