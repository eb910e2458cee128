import { InputError } from '../../contracts/input-error';
import { layOut } from '../../deployment/layout';
import { LIMITS } from '../../limits';
import { Random } from '../../numerics/random';
import { checkConfiguration } from '../../space/check-configuration';
import { checkExpression, type ValueType, vocabularyOf } from '../../space/check-expression';
import { type Configuration, configurationKey, describeConfiguration } from '../../space/dimension';
import { evaluateNumber, parseExpression } from '../../space/expression';
import { Space, type SpaceDefinition } from '../../space/space';
import { suggest } from '../../text/suggest';
import { fieldsOf } from '../hosts/fields';
import type { Study } from '../study';
import { type Fault, faultsOf, type Path } from './fault';

/** Of a large space, how many configurations a cost, a replica count or a host's field is tried on. */
const TRIAL_CONFIGURATIONS = 2000;

/** An expression for a number, and the numbers that make sense there. */
interface Quantity {
  readonly path: Path;
  readonly source: string;
  readonly rule: string;
  readonly allows: (value: number) => boolean;
}

/** Faults of the space, and of all that is written over its dimensions. */
export function checkSpace(study: Study): Fault[] {
  const { dimensions, constraints } = study.space;
  if (dimensions.length === 0 || dimensions.length > LIMITS.dimensions) {
    return [
      { path: ['space'], message: `needs from 1 to ${LIMITS.dimensions} dimensions, and has ${dimensions.length}` },
    ];
  }
  const vocabulary = vocabularyOf(dimensions);
  const typed = (path: Path, source: string, type: ValueType): Fault[] =>
    faultsOf(path, () => checkExpression(source, vocabulary, type));
  const unreadable = [
    ...dimensions.flatMap(({ name, when }) =>
      when === undefined ? [] : typed(['space', name, 'when'], when, 'condition'),
    ),
    ...constraints.flatMap((constraint, index) => typed(['constraints', index], constraint, 'condition')),
  ];
  const unusable = unreadable.length > 0 ? unreadable : checkSatisfiable(study.space);
  const trials = unusable.length > 0 ? [] : someConfigurations(study.space, TRIAL_CONFIGURATIONS);
  const senseless = quantitiesOf(study).flatMap((quantity) => {
    const faults = typed(quantity.path, quantity.source, 'number');
    return faults.length > 0 ? faults : faultsOf(quantity.path, () => tryQuantity(quantity, trials));
  });
  return [
    ...unusable,
    ...(senseless.length > 0 ? senseless : faultsOf(['components'], () => tryLayouts(study, trials))),
    ...checkHostText(study),
    ...(unreadable.length > 0 ? [] : checkIncluded(study)),
  ];
}

function someConfigurations(definition: SpaceDefinition, count: number): Configuration[] {
  const space = new Space(definition);
  return space.draw(new Random(0), count).map((point) => space.configurationAt(point));
}

function checkSatisfiable({ dimensions, constraints }: SpaceDefinition): Fault[] {
  const cycle = faultsOf(['space'], () => new Space({ dimensions, constraints }));
  const isMet = (some: readonly string[]): boolean =>
    someConfigurations({ dimensions, constraints: some }, 1).length > 0;
  if (cycle.length > 0 || isMet(constraints)) return cycle;
  const alone = constraints.flatMap((constraint, index) =>
    isMet([constraint])
      ? []
      : [
          {
            path: ['constraints', index],
            message: `no configuration meets "${constraint}". Loosen it, or widen the space`,
          },
        ],
  );
  if (alone.length > 0) return alone;
  const clashing = constraints.reduce((kept, constraint) => {
    const without = kept.filter((other) => other !== constraint);
    return isMet(without) ? kept : without;
  }, constraints);
  return [
    { path: ['constraints'], message: `no configuration meets "${clashing.join('" and "')}" together. Loosen one` },
  ];
}

function quantitiesOf({ cost, components, hosts }: Study): Quantity[] {
  const quantities: Quantity[] = components.map(({ name, replicas }) => ({
    path: ['components', name, 'replicas'],
    source: replicas,
    rule: `a whole number from 0 to ${LIMITS.replicas}`,
    allows: (count) => Number.isInteger(count) && count >= 0 && count <= LIMITS.replicas,
  }));
  if (cost !== undefined)
    quantities.push({ path: ['cost'], source: cost, rule: 'zero or more', allows: (hourly) => hourly >= 0 });
  for (const { path, field } of fieldsOf(hosts, ['hosts'])) {
    if ('expression' in field)
      quantities.push({ path, source: field.expression, rule: 'above zero', allows: (amount) => amount > 0 });
  }
  return quantities;
}

function tryQuantity({ source, rule, allows }: Quantity, trials: readonly Configuration[]): void {
  const expression = parseExpression(source);
  for (const configuration of trials) {
    const value = evaluateNumber(expression, configuration);
    if (Number.isFinite(value) && allows(value)) continue;
    const where = expression.names.length > 0 ? ` at ${describeConfiguration(configuration)}` : '';
    throw new InputError(`must be ${rule}, but "${source}" comes to ${value}${where}.`);
  }
}

function tryLayouts({ components }: Study, trials: readonly Configuration[]): void {
  const counts = components.map(({ replicas }) => parseExpression(replicas));
  const byShape = new Map(trials.map((trial) => [String(counts.map((count) => evaluateNumber(count, trial))), trial]));
  for (const configuration of byShape.values()) layOut(components, configuration);
}

function checkHostText({ hosts, space }: Study): Fault[] {
  const names = space.dimensions.map(({ name }) => name);
  return fieldsOf(hosts, ['hosts']).flatMap(({ path, field }) =>
    'from' in field && !names.includes(field.from)
      ? [{ path, message: `there is no dimension "${field.from}". ${suggest(field.from, names)}` }]
      : [],
  );
}

function checkIncluded({ include, space }: Study): Fault[] {
  const keys = include.map(configurationKey);
  return include.flatMap((configuration, index) =>
    keys.indexOf(keys[index]) < index
      ? [{ path: ['include', index], message: 'is listed twice. To measure it more often, raise repeats' }]
      : faultsOf(['include', index], () => checkConfiguration(space, configuration)),
  );
}
