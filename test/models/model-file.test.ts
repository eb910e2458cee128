import { fitModel } from '../../shared/models/fit-model';
import { parseModel } from '../../shared/models/model-file';
import { predictorOf } from '../../shared/models/predictor';
import { measuring, problemOf, samplesOf } from '../support/problems';

const problem = problemOf({ nodes: { to: 16 }, codec: ['none', 'lz4'] }, 16);
const model = fitModel(
  problem,
  samplesOf(
    problem,
    measuring(({ nodes }) => (nodes < 5 ? 'infeasible' : 5 + 100 / nodes)),
  ),
);
const text = JSON.stringify(model);

function changed(change) {
  const copy = JSON.parse(text);
  change(copy);
  return JSON.stringify(copy);
}

test('a model that is read back predicts exactly as before', () => {
  const [before, after] = [model, parseModel(text, 'model.json')].map(predictorOf);
  const configurations = [
    { nodes: 7.5, codec: 'lz4' },
    { nodes: 1.5, codec: 'none' },
  ];
  expect(after.predict('time', configurations)).toEqual(before.predict('time', configurations));
  expect(after.feasibility(configurations)).toEqual(before.feasibility(configurations));
});

test.each([
  [
    'a newer version',
    changed((copy) => {
      copy.version = 3;
    }),
    'model.json is from a newer Sonde',
  ],
  ['a file cut short', text.slice(0, 500), 'is cut short'],
  ['an empty file', '', 'is not a Sonde model'],
  ['other JSON', '[1]', 'is not a Sonde model'],
  [
    'a missing part',
    changed((copy) => {
      delete copy.space;
    }),
    'space is missing or wrong',
  ],
  [
    'an unknown regressor',
    changed((copy) => {
      copy.fits.time.regressor = 'constructor';
    }),
    'fits.time.regressor is missing or wrong',
  ],
  [
    'a weight that is no number',
    changed((copy) => {
      copy.fits.time.learned.weights[2] = null;
    }),
    'fits.time.learned.weights[2]',
  ],
  ['a lost weight', changed((copy) => copy.fits.time.learned.weights.pop()), 'fits.time.learned.weights'],
  ['lost hyperparameters', changed((copy) => copy.fits.time.learned.hyperparameters.pop()), 'do not match its space'],
  ['a deleted dimension', changed((copy) => copy.space.dimensions.pop()), 'do not match its space'],
])('%s is refused as bad input', (_case, damaged, message) => {
  expect(() => parseModel(damaged, 'model.json')).toThrow(
    expect.objectContaining({ name: 'InputError', message: expect.stringContaining(message) }),
  );
});
