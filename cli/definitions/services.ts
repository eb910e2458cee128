import { type Command, Option } from 'commander';
import { loadCommand } from '../load-command';
import { examples, wholeNumber } from './arguments';

const port = wholeNumber(1, 65535);

function withWorkerOptions(command: Command, logLevel: string): Command {
  return command
    .option('--studies <dir>', 'run only study files inside this folder, and no inline studies')
    .option('--metrics <[host:]port>', 'serve Prometheus metrics there, on loopback unless a host is given')
    .addOption(
      new Option('--log-level <level>', 'for the JSON log on stderr')
        .choices(['debug', 'info', 'warn', 'error'])
        .default(logLevel),
    )
    .option('--grace <duration>', 'how long running steps may go on after SIGTERM or Ctrl-C', '30s');
}

export function define(program: Command): void {
  program.commandsGroup('Serving:');
  withWorkerOptions(program.command('dev'), 'warn')
    .summary('keep a Temporal server, its Web UI and a worker up')
    .option('--port <n>', 'for the server (default: 7233 if free); the Web UI is 1000 higher', port)
    .option('--http-port <n>', "turn on Temporal's HTTP API there", port)
    .addHelpText(
      'after',
      examples(
        'sonde dev',
        `temporal workflow execute --task-queue sonde --type study --input '{"file": "study.yaml"}'`,
      ),
    )
    .action(async (options) => loadCommand('serve').dev(options));
  withWorkerOptions(program.command('worker'), 'info')
    .summary('work for an existing Temporal service')
    .addHelpText(
      'after',
      examples('TEMPORAL_ADDRESS=temporal.internal:7233 sonde worker --studies /srv/studies --metrics 9464'),
    )
    .action(async (options) => loadCommand('serve').worker(options));
}
