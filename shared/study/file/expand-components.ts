import type { StudyFile } from '../schema';
import type { Command, Component, OutputReference, Readiness, Step, StepReference } from '../study';
import type { WrittenComponent, WrittenStep } from './steps';

/** The name of the component that `run:` and `steps:` stand for. */
const ONLY_COMPONENT = 'main';
const DEFAULT_RETRY = { attempts: 3, transient_attempts: 10, backoff: 1000 };
const DEFAULT_READY_TIMEOUT_MS = 60_000;

export function expandComponents(file: StudyFile): Component[] {
  const written = Object.entries(writtenComponents(file));
  const ending = written.flatMap(([, { steps }]) => steps).filter((step) => step.run !== undefined);
  // Where only one step ever ends, there is no doubt about which is measured.
  const isMeasured = (step: WrittenStep): boolean => step.measure ?? (ending.length === 1 && step === ending[0]);
  return written.map(([name, component]) => {
    const snapshot = component.snapshot ?? file.snapshot ?? true;
    return {
      name,
      host: component.host ?? 'default',
      replicas: component.replicas ?? '1',
      snapshot: snapshot === true ? [] : snapshot,
      steps: component.steps.map((step) => expandStep({ ...step, measure: isMeasured(step) }, name, file)),
    };
  });
}

function writtenComponents({ components, steps, run }: StudyFile): Record<string, WrittenComponent> {
  if (components) return components;
  if (steps) return { [ONLY_COMPONENT]: { steps } };
  return run === undefined ? {} : { [ONLY_COMPONENT]: { steps: [{ id: 'run', run }] } };
}

function expandStep(step: WrittenStep & { measure: boolean }, component: string, file: StudyFile): Step {
  const retry = { ...DEFAULT_RETRY, ...file.retry, ...step.retry };
  const stepAt = (parts: readonly string[]): StepReference => ({
    component: parts.at(-2) ?? component,
    step: parts[parts.length - 1],
  });
  const outputAt = (parts: readonly string[]): OutputReference => ({
    ...stepAt(parts.slice(0, -1)),
    output: parts[parts.length - 1],
  });
  return {
    id: step.id,
    command: (step.run ?? step.service) as Command,
    isService: step.service !== undefined,
    ready: step.ready && expandReadiness(step.ready),
    measure: step.measure,
    timeoutMs: step.timeout ?? (step.measure ? file.timeout : undefined),
    needs: (step.needs ?? []).map((reference) => stepAt(reference.split('.'))),
    inputs: Object.fromEntries(
      Object.entries(step.inputs ?? {}).map(([name, reference]) => [name, outputAt(reference.split('.'))]),
    ),
    ports: step.ports ?? [],
    env: step.env ?? {},
    teardown: step.teardown,
    retry: { attempts: retry.attempts, transientAttempts: retry.transient_attempts, backoffMs: retry.backoff },
  };
}

function expandReadiness({ port, http, run, timeout }: NonNullable<WrittenStep['ready']>): Readiness {
  const timeoutMs = timeout ?? DEFAULT_READY_TIMEOUT_MS;
  if (run !== undefined) return { kind: 'run', command: run, timeoutMs };
  if (http !== undefined) return { kind: 'http', url: http, port, timeoutMs };
  return { kind: 'port', port: port as number | string, timeoutMs };
}
