import type { Command } from 'commander';
import { InputError } from '../../shared/errors';
import { readSettings } from '../../workers/home/settings';
import { LOOPBACK } from '../../workers/server/ports';
import { STANDARD_PORT, serve, type WorkerOptions, withWorkerOptions, workerSettings } from '../temporal/serve';
import { withSession } from '../temporal/session';
import { examples, wholeNumber } from '../terminal/options';

interface DevOptions extends WorkerOptions {
  readonly port?: number;
  readonly httpPort?: number;
}

export function define(command: Command): void {
  const port = wholeNumber(1, 65535);
  withWorkerOptions(command, 'warn')
    .option('--port <n>', 'for the server (default: 7233 if free); the Web UI is 1000 higher', port)
    .option('--http-port <n>', "turn on Temporal's HTTP API there", port)
    .addHelpText(
      'after',
      examples(
        'sonde dev',
        `temporal workflow execute --task-queue sonde --type study --input '{"file": "study.yaml"}'`,
      ),
    )
    .action(dev);
}

async function dev(options: DevOptions): Promise<void> {
  if (readSettings().hasOwnTemporal) {
    throw new InputError(
      'TEMPORAL_ADDRESS or TEMPORAL_PROFILE names another service. Unset it, or use "sonde worker" to work for that one.',
    );
  }
  const settings = workerSettings(options);
  const ports = { preferred: STANDARD_PORT, grpc: options.port, http: options.httpPort };
  const httpApi = options.httpPort ? [['HTTP API', `http://${LOOPBACK}:${options.httpPort}`]] : [];
  await withSession((session) => serve(session, settings, httpApi), { ports });
}
