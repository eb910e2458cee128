import type { Command } from 'commander';
import type { StepLog, Store } from '../../activities/store/store';
import { fullId } from '../../activities/study/stored';
import { InputError } from '../../shared/errors';
import { suggest } from '../../shared/text/suggest';
import { withStore } from '../temporal/session';
import { examples } from '../terminal/options';
import { print, printJson, tell } from '../terminal/print';

interface LogsOptions {
  readonly step?: string;
  readonly json?: boolean;
}

export function define(command: Command): void {
  command
    .argument('<id>', 'a study, or one deployment: the id of its study, a dash and its number')
    .option('--step <name>', 'only this step, such as install, worker.install or worker[2].install')
    .option('--json', 'print the logs as JSON')
    .addHelpText('after', examples('sonde logs my-study', 'sonde logs my-study-3 --step install'))
    .action(logs);
}

async function logs(id: string, { step, json }: LogsOptions): Promise<void> {
  const all = await withStore((store) => readLogs(store, id));
  const chosen = step === undefined ? all : all.filter((log) => namesOf(log).includes(step));
  if (step !== undefined && chosen.length === 0) {
    throw new InputError(
      `"${id}" has no log of a step "${step}". ${suggest(step, [...new Set(all.flatMap(namesOf))])}`,
    );
  }
  if (json) return printJson(chosen);
  if (chosen.length === 0) tell(`No step of "${id}" has run yet.`);
  for (const log of chosen) print(`== ${log.deploymentId} ${log.step}, attempt ${log.attempt}\n${log.text}`);
}

async function readLogs(store: Store, id: string): Promise<StepLog[]> {
  const found = await store.logs.list(await fullId(store, id));
  if (found.length > 0 || (await store.runs.get(id))) return found;
  const ids = (await store.runs.list()).map((run) => run.id);
  throw new InputError(`There is no study or deployment "${id}". ${suggest(id, ids.reverse())}`);
}

/** `worker[2].install` also answers to `worker.install` and `install`. */
function namesOf({ step }: StepLog): string[] {
  return [step, step.replace(/\[\d+\]/, ''), step.slice(step.indexOf('.') + 1)];
}
