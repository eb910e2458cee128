export type { Prediction } from '../shared/advice/predict';
export type { CleanupResult, DeploymentInput, DeploymentResult } from '../shared/contracts/deployment';
export type { PhasesInput, PhasesResult } from '../shared/contracts/phases';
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
export type { Estimate } from '../shared/study/findings';
export { loadModel, type PerformanceModel } from './model';
export { WorkflowEnded } from './outcome';
export { type ConnectOptions, Sonde, type StartOptions } from './sonde';
export type { StudyHandle, WatchOptions } from './study-handle';
