import { InputError } from '../errors';
import { parseJson } from '../text/json';
import { MODEL_VERSION, type Model } from './model';
import { findDamage } from './model-schema';
import { predictorOf } from './predictor';

const REMEDY = 'Write it again with "sonde export" or "sonde fit".';

/** Reads the text of a `model.json`, and refuses anything else, a newer version and a damaged file. */
export function parseModel(text: string, fileName: string): Model {
  const value = parseJson(
    text,
    (reason) => `${fileName} is not a Sonde model, or is cut short (${reason}). ${REMEDY}`,
  ) as { format?: unknown; version?: unknown } | null;
  if (value?.format !== 'sonde-model') {
    throw new InputError(
      `${fileName} is not a Sonde model. Give the model.json that "sonde run" or "sonde fit" wrote.`,
    );
  }
  if (typeof value.version === 'number' && value.version > MODEL_VERSION) {
    throw new InputError(
      `${fileName} is from a newer Sonde: its format is version ${value.version}, and this one reads up to ${MODEL_VERSION}. Upgrade Sonde.`,
    );
  }
  const damage = findDamage(value);
  if (damage !== undefined) throw new InputError(`${fileName} is damaged: ${damage} is missing or wrong. ${REMEDY}`);
  const model = value as Model;
  if (!canPredict(model)) throw new InputError(`${fileName} is damaged: its fits do not match its space. ${REMEDY}`);
  return model;
}

/** Parts that are each well formed may still disagree, as when a dimension has been deleted. */
function canPredict(model: Model): boolean {
  const probe = model.samples.slice(0, 1).map((sample) => sample.configuration);
  try {
    const predictor = predictorOf(model);
    return Object.keys(model.fits).every((metric) => Number.isFinite(predictor.smoothed(metric, probe)[0]));
  } catch {
    return false;
  }
}
