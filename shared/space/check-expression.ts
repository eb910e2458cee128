import { InputError } from '../errors';
import { suggest } from '../text/suggest';
import type { Dimension, Value } from './dimension';
import { type Expression, parseExpression } from './expression';
import type { Syntax } from './syntax';

export type ValueType = 'number' | 'text' | 'condition';

/** What each name may hold: any number, or one of a category's values. */
export type Vocabulary = ReadonlyMap<string, 'number' | readonly Value[]>;

const DESCRIPTIONS: Record<ValueType, string> = {
  number: 'a number',
  text: 'text',
  condition: 'a condition (true or false)',
};

/** The dimensions, and further numbers such as metrics. */
export function vocabularyOf(dimensions: readonly Dimension[], numbers: readonly string[] = []): Vocabulary {
  const vocabulary = new Map<string, 'number' | readonly Value[]>(numbers.map((name) => [name, 'number']));
  for (const dimension of dimensions) {
    vocabulary.set(dimension.name, dimension.kind === 'categories' ? dimension.values : 'number');
  }
  return vocabulary;
}

/** Parses what a user wrote, and throws an InputError unless every name is known and the types fit. */
export function checkExpression(source: string, vocabulary: Vocabulary, wanted: ValueType): Expression {
  const expression = parseExpression(source);
  const refuse = (reason: string): never => {
    throw new InputError(`in "${source}", ${reason}`);
  };

  function expect(syntax: Syntax, type: ValueType): void {
    const found = typesOf(syntax);
    if (found.every((each) => each === type)) return;
    const subject = syntax.kind === 'name' ? `"${syntax.name}"` : syntax === expression.syntax ? 'the whole' : 'a part';
    const hint = syntax.kind === 'ordering' && syntax !== expression.syntax ? ' Join comparisons with &&.' : '';
    refuse(
      `${subject} is ${found.map((each) => DESCRIPTIONS[each]).join(' or ')}, where ${DESCRIPTIONS[type]} is needed.${hint}`,
    );
  }

  function checkIsAmongValues(subject: Syntax, other: Syntax): void {
    if (subject.kind !== 'name' || other.kind !== 'literal') return;
    const values = vocabulary.get(subject.name);
    if (!Array.isArray(values) || values.includes(other.value)) return;
    refuse(`"${subject.name}" is never ${JSON.stringify(other.value)}. Its values are ${JSON.stringify(values)}.`);
  }

  function checkComparable([left, right]: readonly [Syntax, Syntax]): void {
    const [leftTypes, rightTypes] = [typesOf(left), typesOf(right)];
    checkIsAmongValues(left, right);
    checkIsAmongValues(right, left);
    if (!leftTypes.some((type) => rightTypes.includes(type))) {
      refuse(
        `${DESCRIPTIONS[leftTypes[0]]} is compared with ${DESCRIPTIONS[rightTypes[0]]}, and they are never equal.`,
      );
    }
  }

  function typesOfName(name: string): ValueType[] {
    const meaning = vocabulary.get(name);
    if (meaning !== undefined) return meaning === 'number' ? ['number'] : [...new Set(meaning.map(typeOfValue))];
    const isCategory = [...vocabulary.values()].some((values) => values !== 'number' && values.includes(name));
    return refuse(
      `the name "${name}" is unknown. ${isCategory ? `Put text in quotes: '${name}'.` : suggest(name, [...vocabulary.keys()])}`,
    );
  }

  function typesOf(syntax: Syntax): ValueType[] {
    switch (syntax.kind) {
      case 'literal':
        return [typeOfValue(syntax.value)];
      case 'name':
        return typesOfName(syntax.name);
      case 'choice':
        expect(syntax.operands[0], 'condition');
        return [...new Set(syntax.operands.slice(1).flatMap(typesOf))];
      case 'equality':
        checkComparable(syntax.operands);
        return ['condition'];
      case 'not':
      case 'and':
      case 'or':
        for (const operand of syntax.operands) expect(operand, 'condition');
        return ['condition'];
      default:
        for (const operand of syntax.operands) expect(operand, 'number');
        return [syntax.kind === 'ordering' ? 'condition' : 'number'];
    }
  }

  expect(expression.syntax, wanted);
  return expression;
}

function typeOfValue(value: Value): ValueType {
  if (typeof value === 'number') return 'number';
  return typeof value === 'string' ? 'text' : 'condition';
}
