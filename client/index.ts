export type { Prediction } from '../shared/advice/predict';
export type { CleanupResult, DeploymentInput, DeploymentResult } from '../shared/contracts/deployment';
export type { PhasesInput, PhasesResult } from '../shared/contracts/phases';
export type {
  FileInput,
  FilePiece,
  GoalInput,
  PredictInput,
  QuestionOptions,
  RecommendInput,
  RecommendResult,
} from '../shared/contracts/questions';
export {
  type Extension,
  type Notification,
  type StudyInput,
  type StudyResult,
  type StudyStatus,
  TASK_QUEUE,
} from '../shared/contracts/study';
export { InputError } from '../shared/errors';
export type { Configuration } from '../shared/space/dimension';
export type { Estimate, Recommendation } from '../shared/study/findings';
export type { Sample } from '../shared/study/sample';
export type { ConfigurationOf, StudyDefinition } from './definition';
export { type Exploration, type ExploreOptions, explore } from './explore';
export type { Measure, MeasureContext } from './measure';
export { loadModel, type PerformanceModel } from './model';
export { Unavailable, WorkflowEnded } from './outcome';
export { type ConnectOptions, Sonde, type StartOptions } from './sonde';
export type { HandleOptions, StudyHandle, WatchOptions } from './study-handle';
