import type { Command } from 'commander';
import type { StoredRun } from '../../activities/store/store';
import { messageOf } from '../../shared/errors';
import { withSession, withStore } from '../temporal/session';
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
  const runs = await withStore(async (store) => {
    await settleUnfinished(await store.runs.list());
    return Promise.all(
      (await store.runs.list()).map(async ({ id, kind, name, state, startedAtMs }) => ({
        id,
        kind,
        name,
        // A study whose command was killed stands still, so "running" may be untrue.
        state: state === 'running' ? 'unfinished' : state,
        started: new Date(startedAtMs).toISOString().replace(/\.\d+/, ''),
        samples: (await store.samples.list(id)).length,
      })),
    );
  });
  if (json) return printJson(runs);
  if (runs.length === 0) return tell('The store is empty. "sonde run STUDY" starts a study.');
  const header = Object.keys(runs[0]).map((key) => key.toUpperCase());
  print(table([header, ...runs.map((run) => Object.values(run).map(String))]));
}

/** Only Temporal knows of a workflow that was terminated. The list is still of use when Temporal cannot be asked. */
async function settleUnfinished(runs: readonly StoredRun[]): Promise<void> {
  const unfinished = runs.filter(({ state }) => state === 'running');
  if (unfinished.length === 0) return;
  // Loaded only here, since Temporal's client is slow to load.
  const { settleState } = require('../temporal/run-state') as typeof import('../temporal/run-state');
  await withSession((session) => Promise.all(unfinished.map((run) => settleState(session, run)))).catch(
    (error: unknown) => tell(`What is listed as unfinished may have been terminated. ${messageOf(error)}`),
  );
}
