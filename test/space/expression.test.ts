import fc from 'fast-check';
import { checkExpression, vocabularyOf } from '../../shared/space/check-expression';
import { parseExpression } from '../../shared/space/expression';

const SEEDED = { seed: 7, numRuns: 300 };
const evaluate = (source, values = {}) => parseExpression(source).evaluate((name) => values[name]);
const vocabulary = vocabularyOf([
  { name: 'nodes', kind: 'numbers', values: [1, 2] },
  { name: 'codec', kind: 'categories', values: ['xz', 'gzip'] },
  { name: 'sync', kind: 'categories', values: [true, false] },
]);

test.each([
  ['2 + 3 * 4', 14],
  ['2 ** 3 ** 2', 512],
  ['-(2 ** 2)', -4],
  ['10 - 4 - 3', 3],
  ['max(1, 5, 3) + floor(2.7) + log2(8)', 10],
  ['0.1 * 3 <= 0.3', true],
  ['0.1 + 0.2 == 0.3', true],
  ['0.3 % 0.1 == 0', true],
  ['log(0) < 1 / 0', true],
  ['1e15 + 1 == 1e15', false],
  ["codec == 'xz' ? 2 : 1", 2],
  ['true || false && false', true],
  ['!(1 < 2)', false],
])('%s is %s', (source, value) => {
  expect(evaluate(source, { codec: 'xz' })).toBe(value);
});

test('a name without a value decides nothing, unless the rest decides alone', () => {
  expect(evaluate('absent > 1')).toBeUndefined();
  expect(evaluate('absent > 1 && true')).toBeUndefined();
  expect(evaluate('absent > 1 && false')).toBe(false);
  expect(evaluate('absent > 1 || true')).toBe(true);
});

test.each([
  ['node > 1', /"node" is unknown. Did you mean "nodes"/],
  ['codec == xz', /Put text in quotes: 'xz'/],
  ["codec == 'zx'", /"codec" is never "zx"/],
  ['nodes = 2', /To compare, write ==/],
  ['1 < nodes < 3', /Join comparisons with &&/],
  ['nodes > 1 and sync', /&&/],
  ['nodes + 1', /the whole is a number, where a condition/],
  ['codec > 1', /"codec" is text, where a number/],
  ['-nodes ** 2 > 1', /write -\(x \*\* y\) or pow/],
  ['nodes ^ 2 > 1', /no operator \^/],
  ['sqr(nodes) > 1', /Did you mean "sqrt"/],
  ['constructor.constructor("process.exit()")()', /cannot read/],
  ['toString > 1', /"toString" is unknown/],
  [`${'('.repeat(1500)}1${')'.repeat(1500)}`, /may have 2000 characters/],
])('%s is refused with the fix', (source, message) => {
  expect(() => checkExpression(source, vocabulary, 'condition')).toThrow(message);
});

const { sum: arithmetic } = fc.letrec((tie) => ({
  sum: fc.oneof(
    { maxDepth: 4 },
    fc.integer({ min: 0, max: 9 }).map((value) => ({ text: String(value), value, rank: 3 })),
    fc.tuple(tie('sum'), fc.constantFrom('+', '-', '*'), tie('sum')).map(([left, operator, right]) => {
      const rank = operator === '*' ? 2 : 1;
      const text = `${left.rank < rank ? `(${left.text})` : left.text} ${operator} ${right.rank <= rank ? `(${right.text})` : right.text}`;
      const value = { '+': left.value + right.value, '-': left.value - right.value, '*': left.value * right.value }[
        operator
      ];
      return { text, value, rank };
    }),
  ),
}));

test('any arithmetic, written with the fewest brackets, has its true value', () => {
  fc.assert(
    fc.property(arithmetic, ({ text, value }) => evaluate(text) === value),
    SEEDED,
  );
});

test('any jumble of tokens is either refused as bad input or evaluates to a condition', () => {
  const token = fc.constantFrom(
    ...`nodes codec sync 1 0.5 'xz' + - * / % ** < <= == != && || ! ? : ( ) , min [ ] . this null "`.split(' '),
  );
  let accepted = 0;
  const property = fc.property(fc.array(token, { maxLength: 5 }), (tokens) => {
    let expression;
    try {
      expression = checkExpression(tokens.join(' '), vocabulary, 'condition');
    } catch (error) {
      return error.name === 'InputError';
    }
    accepted++;
    return typeof expression.evaluate((name) => ({ nodes: 2, codec: 'xz', sync: true })[name]) === 'boolean';
  });
  fc.assert(property, { ...SEEDED, numRuns: 3000 });
  expect(accepted).toBeGreaterThan(5);
});
