import { checkConfiguration } from '../space/check-configuration';
import { type Configuration, levelCount, type Value, valueAt } from '../space/dimension';
import type { SpaceDefinition } from '../space/space';

/** One of the space's configurations, from text. A dimension that always has one value may be left out. */
export function readChoice(space: SpaceDefinition, written: Readonly<Record<string, string>>): Configuration {
  const values = new Map<string, Value>(Object.entries(written));
  for (const dimension of space.dimensions) {
    const text = values.get(dimension.name) as string | undefined;
    if (text === undefined) {
      if (levelCount(dimension) === 1 && !dimension.when) values.set(dimension.name, valueAt(dimension, 0));
    } else if (dimension.kind === 'categories') {
      values.set(dimension.name, dimension.values.find((value) => String(value) === text) ?? text);
    } else if (text.trim() !== '' && Number.isFinite(Number(text))) {
      values.set(dimension.name, Number(text));
    }
  }
  const configuration = Object.fromEntries(values);
  checkConfiguration(space, configuration);
  return configuration;
}
