import type { Command } from 'commander';
import { withStore } from '../temporal/session';
import { examples, JSON_HELP, type JsonOption } from '../terminal/options';
import { print, printJson, tell } from '../terminal/print';
import { table } from '../terminal/table';

export function define(command: Command): void {
  command
    .option('--json', JSON_HELP)
    .addHelpText('after', examples('sonde list', 'SONDE_HOME=/srv/sonde sonde list --json'))
    .action(list);
}

async function list({ json }: JsonOption): Promise<void> {
  const runs = await withStore(async (store) =>
    Promise.all(
      (await store.runs.list()).map(async ({ id, kind, name, state, startedAtMs }) => ({
        id,
        kind,
        name,
        // The store is not told when a command is killed or a workflow terminated, so "running" may be untrue.
        state: state === 'running' ? 'unfinished' : state,
        started: new Date(startedAtMs).toISOString().replace(/\.\d+/, ''),
        samples: (await store.samples.list(id)).length,
      })),
    ),
  );
  if (json) return printJson(runs);
  if (runs.length === 0) return tell('The store is empty. "sonde run STUDY" starts a study.');
  const header = Object.keys(runs[0]).map((key) => key.toUpperCase());
  print(table([header, ...runs.map((run) => Object.values(run).map(String))]));
}
