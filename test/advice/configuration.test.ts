import { parseAssignments, readConfiguration } from '../../shared/advice/configuration';
import { spaceOf } from '../support/problems';

const { dimensions } = spaceOf({
  nodes: [1, 2, 8],
  cache: [true, false],
  slots: { values: [10, 20], when: 'cache' },
  version: ['1.10'],
});
const read = (text) => readConfiguration(dimensions, parseAssignments(text.split(' ')));

test('text takes the type of its dimension, and a number may lie between the listed ones', () => {
  expect(read('slots=1.5e1 nodes=3 cache=true')).toEqual({ nodes: 3, cache: true, slots: 15, version: '1.10' });
});

test('an inactive dimension need not be given, and is dropped if it is', () => {
  expect(read('nodes=1 cache=false')).toEqual({ nodes: 1, cache: false, version: '1.10' });
  expect(read('nodes=1 cache=false slots=10')).toEqual(read('nodes=1 cache=false'));
});

test.each([
  ['nodes=9 cache=false', 'nodes=9 is outside what the model knows: 1 to 8.'],
  ['nodes=0x2 cache=false', '"nodes" is a number (1 to 8), and "0x2" is not.'],
  ['nodes= cache=false', 'and "" is not.'],
  ['node=1 cache=false', 'Did you mean "nodes"?'],
  ['nodes=1 cache=flase', 'Did you mean "false"?'],
  ['nodes=1 cache=true', 'no value for "slots"'],
  ['nodes=1 nodes=2', 'given twice'],
  ['nodes', 'name=value'],
])('%s is refused', (text, message) => {
  expect(() => read(text)).toThrow(message);
});
