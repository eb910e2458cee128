import { completeFrom } from '../space/check-configuration';
import { type Dimension, valueAt } from '../space/dimension';
import { Space } from '../space/space';
import type { Sample } from './sample';
import { withoutComments } from './shell-comments';
import {
  breachOf,
  type Command,
  type Component,
  type Metric,
  type Problem,
  type ReuseSource,
  type Study,
} from './study';

/** A study, with the SHA-256 of each of its files. */
export interface StudyVersion {
  readonly study: Study;
  readonly fileDigests: Readonly<Record<string, string>>;
}

export interface ReusedSample extends Sample {
  /** Where it was read, if not from a study. */
  readonly row?: { readonly table: string; readonly line: number };
}

/** Something that would make a configuration measure differently now than it did before. */
interface Difference {
  readonly text: string;
  /** The key of a `reuse` entry that overcomes it. Nothing does when it is absent. */
  readonly remedy?: 'changed' | 'assume';
  /** The dimension to assume a value of. */
  readonly dimension?: Dimension;
  /** What to do when no key helps. */
  readonly advice?: string;
}

export function reuseSources({ reuse = [] }: Partial<Pick<Study, 'reuse'>>): ReuseSource[] {
  return reuse.map((entry) => (typeof entry === 'string' ? { from: entry } : entry));
}

/** Whether a name in `reuse` that is no study's id is meant as the path of a table. */
export function looksLikeTable(name: string): boolean {
  return /\.(csv|tsv|txt|jsonl?|ndjson|md|xlsx?|ods)(\.gz)?$/i.test(name);
}

/** What would make a configuration measure differently now than it did before. Empty when its samples still hold. */
export function changesBetween(before: StudyVersion, now: StudyVersion): string[] {
  return differencesBetween(before, now).map(({ text }) => text);
}

/** Why the earlier study cannot be reused as `source` asks, and how it could be. Undefined when it can. */
export function refusalOf(source: ReuseSource, before: StudyVersion, now: StudyVersion): string | undefined {
  const { from, assume = {}, isChangeOk } = source;
  const all = differencesBetween(before, now);
  const left = all.filter(({ remedy, dimension }) =>
    dimension ? !Object.hasOwn(assume, dimension.name) : !(remedy === 'changed' && isChangeOk),
  );
  if (left.length === 0) return undefined;
  const refusal = `"${from}" measured something else: ${left.map(({ text }) => text).join('; ')}.`;
  const final = left.find(({ remedy }) => !remedy);
  if (final) return `${refusal} ${final.advice}, or do without its samples.`;
  const assumed = all.flatMap(({ dimension }) =>
    dimension ? `${dimension.name}: ${JSON.stringify(assume[dimension.name] ?? valueAt(dimension, 0))}` : [],
  );
  const hasChanged = all.some(({ remedy }) => remedy === 'changed');
  const keys = [
    `from: ${JSON.stringify(from)}`,
    assumed.length > 0 && `assume: {${assumed.join(', ')}}`,
    hasChanged && 'changed: ok',
  ];
  const which = left.some(({ dimension }) => dimension) ? ', and under assume give the values that it ran with' : '';
  return `${refusal} If its samples still hold, list {${keys.filter(Boolean).join(', ')}} under reuse${which}.`;
}

/** The earlier samples that lie in this study's space. A failure says nothing lasting, so it is left behind. */
export function reusable(
  samples: readonly ReusedSample[],
  study: Problem & Partial<Pick<Study, 'components'>>,
  { assume }: Pick<ReuseSource, 'assume'> = {},
): ReusedSample[] {
  const space = new Space(study.space);
  const timeoutMs = study.components?.flatMap(({ steps }) => steps).find(({ measure }) => measure)?.timeoutMs;
  return samples
    .map((sample): ReusedSample => {
      const configuration = assume
        ? completeFrom(assume, sample.configuration, space.dimensions)
        : sample.configuration;
      return { ...sample, configuration, purpose: 'reuse', round: 0 };
    })
    .filter(({ configuration, status, metrics, timeoutSeconds = 0 }) => {
      const hasMoreTimeNow = status === 'timeout' && (timeoutMs === undefined || timeoutMs > 1000 * timeoutSeconds);
      const isOutOfBounds = study.metrics.some((metric) => breachOf(metric, metrics[metric.name]));
      return (
        status !== 'failed' && !isOutOfBounds && !hasMoreTimeNow && space.validPointOf(configuration) !== undefined
      );
    });
}

/** The study as text, less its scripts' comments. Two studies with the same text plan and deploy alike. */
export function essenceOf(study: Study): string {
  const components = study.components.map((component) => ({
    ...component,
    steps: component.steps.map((step) => ({
      ...step,
      command: plain(step.command),
      teardown: step.teardown && plain(step.teardown),
    })),
  }));
  return JSON.stringify({ ...study, components });
}

function plain(command: Command): Command {
  return typeof command === 'string' ? withoutComments(command) : command;
}

function differencesBetween(before: StudyVersion, now: StudyVersion): Difference[] {
  const [old, current] = [measuredParts(before), measuredParts(now)];
  const changed = [...new Set([...old.keys(), ...current.keys()])].flatMap((part) => {
    // A script that is new changes the step that calls it, so a file that is only new is something that a run wrote.
    if (!old.has(part)) return part.startsWith('the file ') ? [] : `${part} is new`;
    if (!current.has(part)) return `${part} is gone`;
    return old.get(part) === current.get(part) ? [] : `${part} changed`;
  });
  const only = (left: StudyVersion, right: StudyVersion): Dimension[] =>
    left.study.space.dimensions.filter(({ name }) => !right.study.space.dimensions.some((each) => each.name === name));
  return [
    ...only(before, now).map(({ name }) => ({
      text: `the dimension ${name} is gone`,
      advice: `Keep ${name} in the space, with the one value that it has now`,
    })),
    ...only(now, before).map(
      (dimension): Difference => ({ text: `the dimension ${dimension.name} is new`, remedy: 'assume', dimension }),
    ),
    ...changed.map((text): Difference => ({ text, remedy: 'changed' })),
    ...now.study.metrics.flatMap((metric) => metricDifferences(metric, before.study.metrics)),
  ];
}

function metricDifferences(metric: Metric, earlierMetrics: readonly Metric[]): Difference[] {
  const { name, unit } = metric;
  if (name === 'wall_s') return [];
  const earlier = earlierMetrics.find((each) => each.name === name);
  if (!earlier) return [{ text: `the metric ${name} was not measured`, advice: `Leave ${name} out` }];
  if (unit && earlier.unit && unit !== earlier.unit) {
    return [{ text: `the metric ${name} was in ${earlier.unit}`, advice: 'Keep that unit' }];
  }
  return (['regex', 'json', 'file', 'unit'] as const)
    .filter((key) => metric[key] !== earlier[key])
    .map((key) => ({ text: `the ${key} of the metric ${name} changed`, remedy: 'changed' }));
}

function measuredParts({ study, fileDigests }: StudyVersion): Map<string, string> {
  const parts: (readonly [string, unknown])[] = [
    ...study.components.flatMap((component) => componentParts(component, study)),
    ...Object.entries(study.env).map(([name, value]) => [`the variable ${name}`, value] as const),
    ...Object.entries(fileDigests).map(([path, digest]) => [`the file ${path}`, digest] as const),
    ['warmup', study.warmup],
  ];
  return new Map(parts.map(([part, value]) => [part, JSON.stringify(value)]));
}

function componentParts({ name, host, replicas, steps }: Component, { hosts }: Study): (readonly [string, unknown])[] {
  return [
    [`the host of ${name}`, hosts[host]],
    [`the number of replicas of ${name}`, replicas],
    ...steps.map(
      ({ id, command, isService, measure, needs, inputs, env }, position) =>
        [
          `the step ${name}.${id}`,
          { position, command: plain(command), isService, measure, needs, inputs, env },
        ] as const,
    ),
  ];
}
