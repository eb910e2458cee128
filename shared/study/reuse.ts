import { Space } from '../space/space';
import type { Sample } from './sample';
import type { Component, Study } from './study';

/** A study, with the SHA-256 of each of its files. */
interface StudyVersion {
  readonly study: Study;
  readonly fileDigests: Readonly<Record<string, string>>;
}

/** What would make a configuration measure differently now than it did before. Empty when its samples still hold. */
export function changesBetween(before: StudyVersion, now: StudyVersion): string[] {
  const [old, current] = [measuredParts(before), measuredParts(now)];
  const changed = [...new Set([...old.keys(), ...current.keys()])].flatMap((part) => {
    // A script that is new changes the step that calls it, so a file that is only new is something that a run wrote.
    if (!old.has(part)) return part.startsWith('the file ') ? [] : `${part} is new`;
    if (!current.has(part)) return `${part} is gone`;
    return old.get(part) === current.get(part) ? [] : `${part} changed`;
  });
  const metrics = now.study.metrics.flatMap(({ name, regex }) => {
    const earlier = before.study.metrics.find((metric) => metric.name === name);
    if (!earlier) return name === 'wall_s' ? [] : `the metric ${name} was not measured`;
    return earlier.regex === regex ? [] : `the regex of the metric ${name} changed`;
  });
  return [...changed, ...metrics];
}

/** The earlier samples that lie in this study's space. A failure says nothing lasting, so it is left behind. */
export function reusable(samples: readonly Sample[], study: Study): Sample[] {
  const space = new Space(study.space);
  const timeoutMs = study.components.flatMap(({ steps }) => steps).find(({ measure }) => measure)?.timeoutMs;
  return samples
    .filter(({ configuration, status, metrics, timeoutSeconds = 0 }) => {
      const hasMoreTimeNow = status === 'timeout' && (timeoutMs === undefined || timeoutMs > 1000 * timeoutSeconds);
      const isOutOfBounds = study.metrics.some(
        ({ name, min = -Infinity, max = Infinity }) => metrics[name] < min || metrics[name] > max,
      );
      return (
        status !== 'failed' && !isOutOfBounds && !hasMoreTimeNow && space.validPointOf(configuration) !== undefined
      );
    })
    .map((sample) => ({ ...sample, purpose: 'reuse', round: 0 }));
}

function measuredParts({ study, fileDigests }: StudyVersion): Map<string, string> {
  const parts: (readonly [string, unknown])[] = [
    ...study.space.dimensions.map(({ name }) => [`the dimension ${name}`, true] as const),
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
        [`the step ${name}.${id}`, { position, command, isService, measure, needs, inputs, env }] as const,
    ),
  ];
}
