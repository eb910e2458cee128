import { z } from 'zod';
import type { Prediction } from '../shared/advice/predict';
import { checked } from '../shared/contracts/checked';
import type {
  FileInput,
  FilePiece,
  PredictInput,
  RecommendInput,
  RecommendResult,
} from '../shared/contracts/questions';
import { InputError } from '../shared/errors';
import { formatBytes, jsonBytes, LIMITS } from '../shared/limits';
import type { Model } from '../shared/models/model';
import { asActivity } from './activity';
import { threadFunction } from './compute/pool';
import type { Dependencies } from './context/dependencies';
import { FilePieces } from './results/file-pieces';
import { KEYS } from './store/keys';
import { conclude } from './study/loop';
import { loadAllowedStudy, loadJsonFile, loadPriors, loadSamples } from './study/stored';

type Questions = typeof import('../shared/loop/questions');

const QUESTIONS = require.resolve('../shared/loop/questions');
const predictFor = threadFunction<Questions['predictFor']>(QUESTIONS, 'predictFor');
const recommendFor = threadFunction<Questions['recommendFor']>(QUESTIONS, 'recommendFor');

const studyId = z.string().min(1);
const extrapolate = z.boolean().optional();
const predictSchema = z.strictObject({ studyId, configurations: z.array(z.unknown()), extrapolate });
const recommendSchema = z.strictObject({ studyId, goal: z.unknown().optional(), extrapolate });
const fileSchema = z.strictObject({
  studyId,
  name: z.string().min(1),
  from: z.strictObject({ sha256: z.string(), offset: z.int().min(0) }).nullish(),
});

/** They only read the store. A caller is waiting, so they compute at once, even while this worker measures. */
export interface QuestionActivities {
  predict(input: PredictInput): Promise<Prediction[]>;
  recommend(input: RecommendInput): Promise<RecommendResult>;
  readFilePiece(input: FileInput): Promise<FilePiece>;
}

export function createQuestionActivities(deps: Dependencies): QuestionActivities {
  const { store, pool } = deps;
  const pieces = new FilePieces();
  return {
    predict: (input) =>
      asActivity(async (signal) => {
        const { studyId, configurations, ...options } = checked(predictSchema, input, 'input');
        const predictions = await pool.runNow(
          predictFor,
          [await modelOf(deps, studyId, signal), configurations, options],
          signal,
        );
        const share = LIMITS.payloadBytes / jsonBytes(predictions);
        if (share >= 1) return predictions;
        throw new InputError(
          `configurations: their predictions are over the ${formatBytes(LIMITS.payloadBytes)} that a workflow can return. Ask for ${Math.floor(0.9 * share * configurations.length)} at a time, or fetch the model.`,
        );
      }),

    recommend: (input) =>
      asActivity(async (signal) => {
        const { studyId, goal, ...options } = checked(recommendSchema, input, 'input');
        return pool.runNow(recommendFor, [await modelOf(deps, studyId, signal), goal, options], signal);
      }),

    readFilePiece: (input) =>
      asActivity(async (signal) => {
        const { studyId, name, from } = checked(fileSchema, input, 'input');
        await loadAllowedStudy(deps, { studyId, storeId: store.id });
        // Loaded only here, so that a worker starts without the report.
        const { exportedFile } = require('./results/export') as typeof import('./results/export');
        return pieces.read({ studyId, name, from: from ?? undefined }, () =>
          exportedFile(store, studyId, name, (...values) => pool.runNow(conclude, values, signal)),
        );
      }),
  };
}

/** As in an export, a study that has not completed gets a model of the samples that it has. */
async function modelOf(deps: Dependencies, studyId: string, signal: AbortSignal): Promise<Model> {
  const { store, pool } = deps;
  const { study } = await loadAllowedStudy(deps, { studyId, storeId: store.id });
  const stored = await loadJsonFile<Model>(store, studyId, KEYS.model);
  if (stored) return stored;
  const samples = await loadSamples(store, studyId);
  if (samples.length === 0) throw new InputError(`"${studyId}" has measured nothing so far, so it has no model.`);
  const priors = await loadPriors(store, studyId);
  return (await pool.runNow(conclude, [{ ...study, priors }, samples], signal)).model;
}
