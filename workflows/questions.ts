// Questions to a stored study. Each is a workflow of its own, since the study's may have ended long ago.
import type { Prediction } from '../shared/advice/predict';
import type {
  FileInput,
  FilePiece,
  PredictInput,
  RecommendInput,
  RecommendResult,
} from '../shared/contracts/questions';
import { computing } from './proxies';

/** Predicts each configuration's metrics, in their order. */
export function predict(input: PredictInput): Promise<Prediction[]> {
  return computing.predict(input);
}

/** Finds the best configurations for a goal, and deploys nothing. */
export function recommend(input: RecommendInput): Promise<RecommendResult> {
  return computing.recommend(input);
}

/** Gives one piece of a file that `sonde export` would write. */
export function file(input: FileInput): Promise<FilePiece> {
  return computing.readFilePiece(input);
}
