import { InputError } from '../../errors';
import { checkGoal } from '../check-goal';
import { describeMistake, type Mistake, type Path } from '../mistake';
import type { Study } from '../study';
import { checkComponents } from './check-components';
import { checkMetrics } from './check-metrics';
import { checkBudget, checkConfigurationSize, checkFiles, checkNames, checkReuse, checkSize } from './check-settings';
import { checkSpace } from './check-space';
import { checkCompare } from './check-verdicts';
import { expand } from './expand';
import { applyOverrides } from './overrides';
import { studyFileSchema } from './schema';
import { type Checked, checkWith } from './schema-mistakes';
import { readYaml } from './yaml';

const APPLICATION_KEYS = ['run', 'steps', 'components'];

/** Checks of the world outside the study, such as its secrets, whose mistakes are reported with the rest. */
export type OuterCheck = (study: Study) => Mistake[];

interface ParseOptions {
  readonly outerCheck?: OuterCheck;
  readonly mayLackSteps?: boolean;
  readonly overrides?: readonly string[];
}

/** The checks beyond the schema. Each is skipped when a key that it needs was refused, since it would only repeat that. */
const CHECKS: readonly { readonly needs: readonly string[]; readonly check: (study: Study) => Iterable<Mistake> }[] = [
  { needs: ['space'], check: checkSpace },
  { needs: ['space'], check: checkConfigurationSize },
  { needs: ['space'], check: checkReuse },
  { needs: ['budget', 'cost'], check: checkBudget },
  { needs: [], check: (study) => [...checkNames(study), ...checkMetrics(study), ...checkFiles(study)] },
  { needs: [...APPLICATION_KEYS, 'hosts'], check: checkComponents },
  { needs: ['space', 'budget'], check: checkCompare },
  {
    needs: ['space', 'metrics', 'cost', 'baseline'],
    check: (study) => (study.goal ? checkGoal(study.goal, study, ['goal']) : []),
  },
];

/** Parses what a study file would hold. Throws an InputError with every mistake. */
export function parseStudy(written: unknown, outerCheck?: OuterCheck): Study {
  return parseValue(written, { outerCheck });
}

/** Parses YAML or JSON. Throws an InputError with every mistake, each with its line. `overrides` are `KEY=VALUE`. */
export function parseStudyText(
  text: string,
  fileName: string,
  outerCheck?: OuterCheck,
  overrides?: readonly string[],
): Study {
  return parseText(text, fileName, { outerCheck, overrides });
}

/** `timeoutMs` is the file's own `timeout`, which may have no step to belong to. */
type SteplessStudy = Study & { readonly timeoutMs?: number };

/** As `parseStudy`, for a study that Sonde does not deploy, and that therefore needs no steps. */
export function parseProblem(written: unknown): SteplessStudy {
  return parseValue(written, { mayLackSteps: true });
}

/** As `parseStudyText`, for a study that needs no steps. */
export function parseProblemText(text: string, fileName: string): SteplessStudy {
  return parseText(text, fileName, { mayLackSteps: true });
}

function parseValue(written: unknown, options: ParseOptions): Study {
  const { value: study, mistakes } = checkStudy(written, 'study', options);
  if (study) return study;
  throw new InputError(mistakes.map(describeMistake));
}

function parseText(text: string, fileName: string, options: ParseOptions): Study {
  const { value: written, lineOf } = readYaml(text, fileName);
  const { value, sourceOf } = applyOverrides(written, options.overrides ?? []);
  const { value: study, mistakes } = checkStudy(value, nameFromPath(fileName), options);
  if (study) return study;
  const located = mistakes
    .map((mistake) => ({ line: lineOf(mistake.path), override: sourceOf(mistake.path), mistake }))
    .sort((left, right) => left.line - right.line);
  throw new InputError(
    located.map(
      ({ line, override, mistake }) =>
        `${override ? `--set ${override}` : `${fileName}:${line}`}: ${describeMistake(mistake)}`,
    ),
  );
}

/** `redis.yaml` and `redis/study.yaml` are both "redis". */
function nameFromPath(fileName: string): string {
  const [file, folder] = fileName.split('/').reverse();
  const stem = file.replace(/\.[^.]*$/, '') || 'study';
  return stem === 'study' && /\w/.test(folder ?? '') ? folder : stem;
}

function checkStudy(written: unknown, defaultName: string, { outerCheck, mayLackSteps }: ParseOptions): Checked<Study> {
  if (typeof written !== 'object' || written === null || Array.isArray(written)) {
    const message = 'A study is a mapping with space, budget and run. "sonde init" writes one';
    return { mistakes: [{ path: [], message }] };
  }
  const excess = checkSize(written);
  if (excess) return { mistakes: [excess] };
  // A key with nothing after it, as when all of a list is commented out, is the same as no key.
  const keys = Object.fromEntries(Object.entries(written).filter(([, value]) => value !== null && value !== undefined));
  const isStepless = mayLackSteps && !APPLICATION_KEYS.some((key) => key in keys);
  const refused = [...checkWith(studyFileSchema, keys).mistakes, ...(isStepless ? [] : checkApplicationKeys(keys))];

  // The dimensions and top-level keys that were refused are left out, so that the rest can be checked in the same pass.
  const isOfDimension = ({ path }: Mistake): boolean => path[0] === 'space' && path.length > 1;
  const lostDimensions = refused.filter(isOfDimension).map(({ path }) => String(path[1]));
  const lostKeys = new Set<unknown>(refused.filter((mistake) => !isOfDimension(mistake)).map(({ path }) => path[0]));
  const kept = without(keys, lostKeys);
  for (const required of ['space', 'budget']) if (kept[required] === undefined) lostKeys.add(required);
  if (isStepless) lostKeys.add('run');
  const file = studyFileSchema.parse({ budget: 1, ...kept, space: without(kept.space, new Set(lostDimensions)) });

  const study = { ...expand(file, defaultName), ...(mayLackSteps && file.timeout && { timeoutMs: file.timeout }) };
  const followsFromLostDimension = ({ path, message }: Mistake): boolean =>
    lostDimensions.some((name) => String(path) === 'space' || message.split(/\W+/).includes(name));
  const found = [
    ...CHECKS.filter(({ needs }) => !needs.some((key) => lostKeys.has(key))).flatMap(({ check }) => [...check(study)]),
    ...(outerCheck?.(study) ?? []),
  ].filter((mistake) => !followsFromLostDimension(mistake));
  const mistakes = [...refused, ...found.map(({ path, message }) => ({ path: asWritten(path, keys), message }))];
  return mistakes.length > 0 ? { mistakes } : { value: study, mistakes: [] };
}

function checkApplicationKeys(keys: Readonly<Record<string, unknown>>): Mistake[] {
  const [first, ...others] = APPLICATION_KEYS.filter((key) => key in keys);
  if (first === undefined)
    return [{ path: ['run'], message: 'is missing. Say what to deploy with run, steps or components' }];
  return others.map((key) => ({ path: [key], message: `cannot stand beside ${first}. Keep one of them` }));
}

/** Checks see the shorthands expanded; the user must be shown what they wrote. */
function asWritten(path: Path, keys: Readonly<Record<string, unknown>>): Path {
  if (path[0] !== 'components' || 'components' in keys) return path;
  if (path[2] === 'snapshot') return path.slice(2);
  return 'steps' in keys ? ['steps', ...path.slice(3)] : ['run'];
}

function without(record: unknown, lost: ReadonlySet<unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(record ?? {}).filter(([key]) => !lost.has(key)));
}
