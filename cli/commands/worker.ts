import type { Command } from 'commander';
import { serve, type WorkerOptions, withWorkerOptions, workerSettings } from '../temporal/serve';
import { withSession } from '../temporal/session';
import { examples } from '../terminal/options';

/** A service that is starting answers within this time. With a wrong address or certificate, it never answers. */
const SERVER_WAIT_MS = 5 * 60_000;

export function define(command: Command): void {
  withWorkerOptions(command, 'info')
    .addHelpText(
      'after',
      examples('TEMPORAL_ADDRESS=temporal.internal:7233 sonde worker --studies /srv/studies --metrics 9464'),
    )
    .action(worker);
}

async function worker(options: WorkerOptions): Promise<void> {
  const settings = workerSettings(options);
  await withSession((session) => serve(session, settings), { startsNoServer: true, serverWaitMs: SERVER_WAIT_MS });
}
