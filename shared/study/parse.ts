import { checkGoal } from '../advice/check-goal';
import { InputError } from '../errors';
import { checkComponents } from './file/check-components';
import { checkBudget, checkFiles, checkMetric, checkNames } from './file/check-settings';
import { checkConfigurationSize, checkSize, checkStepCount } from './file/check-size';
import { checkSpace } from './file/check-space';
import { expand } from './file/expand';
import { describeFault, type Fault, type Path } from './file/fault';
import { salvage } from './file/salvage';
import { checkWith } from './file/schema-faults';
import { readYaml } from './file/yaml';
import { studyFileSchema } from './schema';
import type { Study } from './study';

const APPLICATION_KEYS = ['run', 'steps', 'components'];

/** Checks of the world outside the study, such as its secrets, whose faults are reported with the rest. */
export type OuterCheck = (study: Study) => Fault[];

/** The checks beyond the schema. Each is skipped when a key that it needs was refused, since it would only echo that. */
const CHECKS: readonly { readonly needs: readonly string[]; readonly check: (study: Study) => Fault[] }[] = [
  { needs: ['space'], check: checkSpace },
  { needs: ['space'], check: checkConfigurationSize },
  { needs: ['budget', 'cost'], check: checkBudget },
  { needs: [], check: (study) => [...checkNames(study), ...study.metrics.flatMap(checkMetric), ...checkFiles(study)] },
  { needs: [...APPLICATION_KEYS, 'hosts'], check: (study) => checkStepCount(study) ?? checkComponents(study) },
  {
    needs: ['space', 'metrics', 'cost'],
    check: (study) =>
      (study.goal ? checkGoal(study.goal, study) : []).map(({ path, message }) => ({
        path: ['goal', ...path],
        message,
      })),
  },
];

/** Parses what a study file would hold. Throws an InputError with every fault. */
export function parseStudy(written: unknown, outerCheck?: OuterCheck): Study {
  const { study, faults } = examine(written, 'study', outerCheck);
  if (study) return study;
  throw new InputError(faults.map(describeFault));
}

/** Parses YAML or JSON. Throws an InputError with every fault, each with its line. */
export function parseStudyText(text: string, fileName: string, outerCheck?: OuterCheck): Study {
  const { value, lineOf } = readYaml(text, fileName);
  const { study, faults } = examine(value, nameFromPath(fileName), outerCheck);
  if (study) return study;
  const located = faults
    .map((fault) => ({ line: lineOf(fault.path), fault }))
    .sort((left, right) => left.line - right.line);
  throw new InputError(located.map(({ line, fault }) => `${fileName}:${line}: ${describeFault(fault)}`));
}

/** `redis.yaml` and `redis/study.yaml` are both "redis". */
function nameFromPath(fileName: string): string {
  const [file, folder] = fileName.split('/').reverse();
  const stem = file.replace(/\.[^.]*$/, '') || 'study';
  return stem === 'study' && /\w/.test(folder ?? '') ? folder : stem;
}

function examine(written: unknown, defaultName: string, outerCheck?: OuterCheck): { study?: Study; faults: Fault[] } {
  if (typeof written !== 'object' || written === null || Array.isArray(written)) {
    return {
      faults: [{ path: [], message: 'A study is a mapping with space, budget and run. "sonde init" writes one' }],
    };
  }
  const excess = checkSize(written);
  if (excess) return { faults: [excess] };
  // A key with nothing after it, as when all of a list is commented out, is the same as no key.
  const keys = Object.fromEntries(Object.entries(written).filter(([, value]) => value !== null && value !== undefined));
  const refused = [...checkWith(studyFileSchema, keys).faults, ...checkApplicationKeys(keys)];
  const { file, lostKeys, lostDimensions } = salvage(keys, refused);
  const study = expand(file, defaultName);
  const isEcho = ({ path, message }: Fault): boolean =>
    lostDimensions.some((name) => String(path) === 'space' || message.split(/\W+/).includes(name));
  const found = [
    ...CHECKS.filter(({ needs }) => !needs.some((key) => lostKeys.has(key))).flatMap(({ check }) => check(study)),
    ...(outerCheck?.(study) ?? []),
  ].filter((fault) => !isEcho(fault));
  const faults = [...refused, ...found.map(({ path, message }) => ({ path: asWritten(path, keys), message }))];
  return faults.length > 0 ? { faults } : { study, faults };
}

function checkApplicationKeys(keys: Readonly<Record<string, unknown>>): Fault[] {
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
