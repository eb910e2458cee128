// The package exports this file as `sonde/nexus`. A workflow can import it, since it loads nothing else of Sonde.
import { operation, service } from 'nexus-rpc';
import type { Prediction } from '../../shared/advice/predict';
import type { PredictInput, RecommendInput, RecommendResult } from '../../shared/contracts/questions';
import type { StudyInput, StudyResult } from '../../shared/contracts/study';

/** Each operation runs the workflow of its name. A study's `id` is made up unless it is given. */
export const sondeService = service('sonde', {
  study: operation<StudyInput & { readonly id?: string }, StudyResult>(),
  predict: operation<PredictInput, Prediction[]>(),
  recommend: operation<RecommendInput, RecommendResult>(),
});
