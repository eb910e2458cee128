/**
 * Checks a value from a file, and returns the path to its first fault, or undefined when it has none.
 * A model file is checked with these rather than with zod, which takes longer to load than a prediction takes.
 */
export type Shape = (value: unknown) => string | undefined;

export function satisfying(test: (value: unknown) => boolean): Shape {
  return (value) => (test(value) ? undefined : '');
}

export const aNumber: Shape = satisfying(Number.isFinite);
export const aText: Shape = satisfying((value) => typeof value === 'string');

export function oneOf(options: readonly unknown[]): Shape {
  return satisfying((value) => options.includes(value));
}

export function optional(shape: Shape): Shape {
  return (value) => (value === undefined ? undefined : shape(value));
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function listOf(item: Shape, minLength = 0): Shape {
  return (value) => {
    if (!Array.isArray(value) || value.length < minLength) return '';
    const index = value.findIndex((entry) => item(entry) !== undefined);
    return index < 0 ? undefined : `[${index}]${item(value[index])}`;
  };
}

export function objectWith(fields: Readonly<Record<string, Shape>>): Shape {
  const entries = Object.entries(fields);
  return (value) => {
    if (!isObject(value)) return '';
    for (const [key, shape] of entries) {
      const fault = shape(value[key]);
      if (fault !== undefined) return `.${key}${fault}`;
    }
    return undefined;
  };
}

export function recordOf(item: Shape): Shape {
  return dependent((value) => objectWith(Object.fromEntries(Object.keys(value).map((key) => [key, item]))));
}

/** For an object whose shape depends on what it holds. */
export function dependent(choose: (value: Record<string, unknown>) => Shape): Shape {
  return (value) => (isObject(value) ? choose(value)(value) : '');
}
