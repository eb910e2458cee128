import type { Command } from 'commander';
import { deleteRun, runsTiedTo } from '../../activities/results/delete';
import type { Store } from '../../activities/store/store';
import { fullId } from '../../activities/study/stored';
import { messageOf } from '../../shared/errors';
import { formatBytes } from '../../shared/limits';
import { counted } from '../../shared/text/quantities';
import { settleState } from '../temporal/run-state';
import { withSession, withStore } from '../temporal/session';
import { examples } from '../terminal/options';
import { print, printWarnings } from '../terminal/print';

export function define(command: Command): void {
  command
    .description(
      'Removes a study from the store, with its samples, logs, telemetry, artifacts and models. Exported folders stay. It cannot be undone.',
    )
    .argument('<id>', 'a study that has ended, a single deployment, or a run of phases')
    .addHelpText('after', examples('sonde delete redis-3fa2c1.1'))
    .action((id: string) => withStore(async (store) => deleteFrom(store, await fullId(store, id))));
}

async function deleteFrom(store: Store, id: string): Promise<void> {
  const unfinished = (await runsTiedTo(store, id)).filter(({ state }) => state === 'running');
  if (unfinished.length > 0) {
    await withSession((session) => Promise.all(unfinished.map((run) => settleState(session, run))));
  }
  const samples = await store.samples.list(id);
  const before = await store.removal.bytes();
  await deleteRun(store, id);
  print(`Deleted ${id}${samples.length > 0 ? `, with ${counted(samples.length, 'sample')}` : ''}.`);
  try {
    await store.removal.compact();
    print(`The store took ${formatBytes(before)}, and now takes ${formatBytes(await store.removal.bytes())}.`);
  } catch (error) {
    const message = `The space was not given back. ${messageOf(error)}. Later studies will use it, and the next "sonde delete" tries again.`;
    printWarnings([{ kind: 'not-compacted', message }]);
  }
}
