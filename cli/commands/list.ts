import { withStore } from '../session';
import { print, printJson, tell } from '../terminal/print';
import { table } from '../terminal/table';

export async function list({ json }: { readonly json?: boolean }): Promise<void> {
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
  if (json) printJson(runs);
  else if (runs.length === 0) tell('The store is empty. "sonde run STUDY" starts a study.');
  else
    print(
      table([
        Object.keys(runs[0]).map((key) => key.toUpperCase()),
        ...runs.map((run) => Object.values(run).map(String)),
      ]),
    );
}
