import { InputError, messageOf } from '../errors';
import { SAMPLE_STATUSES } from '../study/sample';
import { feasibilityShape } from './feasibility';
import { MODEL_VERSION, type Model } from './model';
import { predictorOf } from './predictor';
import { REGRESSORS, type RegressorName } from './regressors/kinds';
import {
  aNumber,
  aText,
  dependent,
  isObject,
  listOf,
  objectWith,
  oneOf,
  optional,
  recordOf,
  satisfying,
} from './regressors/shape';

const aValue = satisfying((value) => ['string', 'boolean'].includes(typeof value) || Number.isFinite(value));
const aScale = oneOf(['linear', 'log']);

const aDimension = dependent(({ kind }) =>
  objectWith({
    name: aText,
    when: optional(aText),
    kind: oneOf(['numbers', 'range', 'categories']),
    ...(kind === 'range'
      ? { range: objectWith({ first: aNumber, step: aNumber, scale: aNumber, count: aNumber }) }
      : { values: listOf(kind === 'numbers' ? aNumber : aValue, 1) }),
  }),
);

const aFit = dependent(({ regressor }) =>
  objectWith({
    regressor: oneOf(Object.keys(REGRESSORS)),
    learned: (value) => REGRESSORS[regressor as RegressorName].shape(value),
    target: objectWith({ scale: aScale, centre: aNumber, spread: aNumber, floor: aNumber, ceiling: aNumber }),
    widening: aNumber,
    heldOut: optional(
      objectWith({
        typicalError: aNumber,
        nmse: aNumber,
        points: listOf(objectWith({ measured: aNumber, predicted: aNumber })),
      }),
    ),
  }),
);

const aModel = objectWith({
  version: oneOf([MODEL_VERSION]),
  name: aText,
  space: objectWith({
    dimensions: listOf(aDimension),
    constraints: listOf(aText),
    points: optional(listOf(listOf(aNumber))),
  }),
  metrics: listOf(
    objectWith({ name: aText, better: oneOf(['lower', 'higher']), min: optional(aNumber), max: optional(aNumber) }),
    1,
  ),
  cost: optional(aText),
  goal: optional(
    objectWith({
      direction: oneOf(['minimize', 'maximize']),
      objective: aText,
      require: listOf(aText),
      given: recordOf(aValue),
    }),
  ),
  inputScale: aScale,
  samples: listOf(
    objectWith({
      configuration: recordOf(aValue),
      status: oneOf(SAMPLE_STATUSES),
      metrics: recordOf(aNumber),
      repeats: recordOf(listOf(aNumber)),
    }),
  ),
  fits: recordOf(aFit),
  feasibility: optional(feasibilityShape),
});

const REMEDY = 'Write it again with "sonde export" or "sonde fit".';

/** Reads the text of a `model.json`, and refuses anything else, a newer version and a damaged file. */
export function parseModel(text: string, fileName: string): Model {
  const value = parseJson(text, fileName);
  if (!isObject(value) || value.format !== 'sonde-model') {
    throw new InputError(
      `${fileName} is not a Sonde model. Give the model.json that "sonde run" or "sonde fit" wrote.`,
    );
  }
  if (typeof value.version === 'number' && value.version > MODEL_VERSION) {
    throw new InputError(
      `${fileName} is from a newer Sonde: its format is version ${value.version}, and this one reads up to ${MODEL_VERSION}. Upgrade Sonde.`,
    );
  }
  const fault = aModel(value);
  if (fault !== undefined) {
    throw new InputError(`${fileName} is damaged: ${fault.slice(1)} is missing or wrong. ${REMEDY}`);
  }
  const model = value as unknown as Model;
  if (!canPredict(model)) throw new InputError(`${fileName} is damaged: its fits do not match its space. ${REMEDY}`);
  return model;
}

function parseJson(text: string, fileName: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InputError(`${fileName} is not a Sonde model, or is cut short (${messageOf(error)}). ${REMEDY}`);
  }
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
