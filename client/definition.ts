// Types that follow a study's `space`, so that an editor knows the configuration that `explore` hands out.
import type { Configuration, Value } from '../shared/space/dimension';

/** What a study file holds. Only the keys that decide types are spelled out; `explore` checks all of them. */
export interface StudyDefinition {
  readonly space: Readonly<Record<string, readonly Value[] | object>>;
  readonly budget: number | object;
  readonly [key: string]: unknown;
}

/** A listed dimension has the type of its values, a range is a number, and one with `when` may be undefined. */
export type ConfigurationOf<Study> = Study extends StudyDefinition
  ? { readonly [Name in keyof Study['space']]: ValueOf<Study['space'][Name]> | Inactive<Study['space'][Name]> }
  : Configuration;

type ValueOf<Dimension> = Dimension extends readonly (infer Listed)[] | { readonly values: readonly (infer Listed)[] }
  ? Listed
  : Dimension extends { readonly min: number }
    ? number
    : Value;

type Inactive<Dimension> = Dimension extends { readonly when: unknown } ? undefined : never;
