import type { Model } from '../../shared/models/model';
import { parseModel } from '../../shared/models/model-file';
import { readResultFile } from '../result-file';

/** From a model file, or from the folder of results that holds one. */
export function readModel(path: string): Promise<Model> {
  return readResultFile(path, 'model.json', parseModel);
}
