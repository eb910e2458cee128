import { z } from 'zod';
import { InputError } from '../../errors';
import { type Configuration, valueIn } from '../../space/dimension';
import { evaluateNumber, parseExpression } from '../../space/expression';

/** A number, or an expression over the dimensions. It must come out above zero. */
export const numberField = z
  .union([z.number().positive(), z.string().min(1)], { error: 'must be a number or an expression over the dimensions' })
  .transform((field) => ({ expression: String(field) }));

const fromDimension = z.strictObject({ from: z.string() });

/** Text, or `{from: DIMENSION}`. */
export const textField = z.union([z.string().min(1), fromDimension], { error: 'must be text, or {from: DIMENSION}' });

export const variableName = z
  .string()
  .regex(/^[A-Za-z_]\w*$/, 'must be the name of an environment variable: letters, digits and _');

/** The name of a variable in the worker's environment. Its value is never part of the study. */
export const secretField = variableName.transform((secret) => ({ secret }));

export const folderField = z
  .string()
  .startsWith('/', 'must be an absolute path')
  .optional()
  .describe('Where on the host each replica gets a folder of its own; /var/tmp by default');

type Computed = z.output<typeof numberField>;
type FromDimension = z.output<typeof fromDimension>;
export type SecretName = z.output<typeof secretField>;
type Field = Computed | FromDimension | SecretName;

/** A host's fields, worked out for one configuration. Secrets stay names. */
export type Resolved<Spec> = Spec extends Computed
  ? number
  : Spec extends FromDimension
    ? string
    : Spec extends object
      ? { readonly [Key in keyof Spec]: Resolved<Spec[Key]> }
      : Spec;

/** A field always holds text, unlike the `{secret: {…}}` of a pod's volume. */
function asField(value: object): Field | undefined {
  const [[key, inner] = [], ...others] = Object.entries(value);
  const isField = others.length === 0 && ['expression', 'from', 'secret'].includes(key ?? '');
  return isField && typeof inner === 'string' ? (value as Field) : undefined;
}

/** Every expression, dimension and secret that a host names, with its place. */
export function fieldsOf(spec: unknown, path: readonly string[] = []): { path: readonly string[]; field: Field }[] {
  if (typeof spec !== 'object' || spec === null) return [];
  const field = asField(spec);
  return field ? [{ path, field }] : Object.entries(spec).flatMap(([key, value]) => fieldsOf(value, [...path, key]));
}

export function resolveFields<Spec>(spec: Spec, configuration: Configuration): Resolved<Spec> {
  const resolve = (value: unknown): unknown => {
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return value.map(resolve);
    const field = asField(value);
    if (!field) return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, resolve(inner)]));
    if ('secret' in field) return field;
    return 'from' in field ? textFrom(field, configuration) : positiveNumber(field, configuration);
  };
  return resolve(spec) as Resolved<Spec>;
}

function textFrom({ from }: FromDimension, configuration: Configuration): string {
  const value = valueIn(configuration, from);
  if (value === undefined) throw new InputError(`a host takes its text from "${from}", which is inactive here.`);
  return String(value);
}

function positiveNumber({ expression }: Computed, configuration: Configuration): number {
  const value = evaluateNumber(parseExpression(expression), configuration);
  if (Number.isFinite(value) && value > 0) return value;
  throw new InputError(`a host's "${expression}" comes to ${value}, and must be above zero.`);
}
