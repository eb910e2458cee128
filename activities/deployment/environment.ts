import { readAssignments } from '../../shared/deployment/assignments';
import { seenBy } from '../../shared/deployment/layers';
import type { Replica } from '../../shared/study/layout';
import { nodeName } from '../../shared/study/layout';
import type { OutputReference, Step } from '../../shared/study/study';
import { suggest } from '../../shared/text/suggest';
import { ScriptError } from './faults';
import type { StepRecord, StepRecords } from './journal';
import type { LaunchContext, Task } from './launch-context';

/** Linux refuses to start a program with a variable longer than 128 KiB. */
const MAX_INPUT_BYTES = 120_000;

export type Variables = Record<string, string>;

/** What every script of the replica sees: the dimensions that it `uses`, the study's `env` and secrets, and the ports so far. */
export function replicaVariables(
  context: LaunchContext,
  replica: Replica,
  records: StepRecords,
  step?: Step,
): Variables {
  const { study, launch, deps } = context;
  return {
    ...study.env,
    ...Object.fromEntries(study.secrets.map((name) => [name, deps.environment[name] as string])),
    ...asText(seenBy(step ?? {}, launch.configuration)),
    ...asText(portsOf(context, replica, records, step)),
    SONDE_DEPLOYMENT: launch.name,
    SONDE_REPLICA: String(replica.number),
  };
}

/** For the step's latest attempt in `records`. */
export function stepVariables(context: LaunchContext, { name, replica, step }: Task, records: StepRecords): Variables {
  const inputs = Object.entries(step.inputs).map(([variable, source]) => [
    variable,
    readInput(context, source, records),
  ]);
  return {
    ...replicaVariables(context, replica, records, step),
    ...step.env,
    ...Object.fromEntries(inputs),
    SONDE_ATTEMPT: String(records.get(name)?.timeline.length),
    SONDE_REPEAT: '1',
  };
}

/** Up to the `last` step, so that a service that starts again does not take the port of a later step with the same variable. */
export function portsOf(
  context: LaunchContext,
  replica: Replica,
  records: StepRecords,
  last?: Step,
): Record<string, number> {
  const count = last && replica.component.steps.indexOf(last) + 1;
  const own = context
    .tasksOf(replica)
    .slice(0, count)
    .map(({ name }) => records.get(name));
  return Object.assign({}, ...own.map((record) => (record?.launch === context.launch.name ? record.ports : {})));
}

/** A line from each replica of the source, in replica order. */
function readInput(context: LaunchContext, source: OutputReference, records: StepRecords): string {
  const node = context.layout.graph.get(nodeName(source));
  const lines = (node ? context.tasksIn(node) : []).map(({ name }) => {
    const outputs = outputsOf(context, records.get(name) as StepRecord);
    const value = outputs.get(source.output);
    if (value !== undefined) return value;
    const fix = outputs.size > 0 ? suggest(source.output, [...outputs.keys()]) : 'It wrote none to "$SONDE_OUTPUT".';
    const message = `needs the output "${source.output}", which ${name} did not write. ${fix}`;
    throw new ScriptError('unusable', context.secrets.mask(message));
  });
  const value = lines.join('\n');
  if (Buffer.byteLength(value) <= MAX_INPUT_BYTES && !value.includes('\0')) return value;
  const limit = `holds text of up to ${MAX_INPUT_BYTES / 1000} kB`;
  throw new ScriptError('unusable', `cannot be given the output "${source.output}": an environment variable ${limit}`);
}

/** An output of a restarted service that is no longer what a kept step was given. */
export function staleInput(context: LaunchContext, service: Task, records: StepRecords): string | undefined {
  const record = records.get(service.name) as StepRecord;
  const [before, now] = [record.keptOutputs, record.outputs].map((outputs) =>
    outputsOf(context, { ...record, outputs }),
  );
  return context.layers.lasting
    .filter((node) => !node.step.isService && records.get(context.tasksIn(node)[0].name)?.keptOutputs)
    .flatMap(({ step }) => Object.values(step.inputs))
    .find((input) => nodeName(input) === service.node.name && before.get(input.output) !== now.get(input.output))
    ?.output;
}

function outputsOf({ secrets }: LaunchContext, { ports, outputs = [] }: StepRecord): Map<string, string> {
  const written = [...readAssignments(secrets.unseal(outputs))].map(([name, { value }]) => [name, value] as const);
  return new Map([...Object.entries(asText(ports)), ...written]);
}

function asText(values: Readonly<Record<string, unknown>>): Variables {
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, String(value)]));
}
