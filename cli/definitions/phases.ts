import { type Command, Option } from 'commander';
import { PHASE_METHODS } from '../../shared/study/phases';
import { loadCommand } from '../load-command';
import { collect, examples, JSON_HELP, wholeNumber } from './arguments';

const names = (text: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...text.split(',').map((name) => name.trim()),
];

export function define(program: Command): void {
  program.commandsGroup('Phases:');
  program
    .command('phases')
    .summary("learn the phases of trace files, or of a study's telemetry")
    .argument('[trace...]', 'CSV, sar, sadf, vmstat, dstat, nmon, Grafana or Prometheus files')
    .requiredOption('--out <dir>', 'where to write the results')
    .option('--study <id>', "use a stored study's telemetry")
    .option('--prometheus <url>', 'read from a live Prometheus')
    .option('--query <name=promql>', 'a column to read from Prometheus; repeat for more', collect)
    .option('--from <time>', 'the start of the range: a date and time, or how long ago, such as 2h')
    .option('--to <time>', 'the end of the range (default: now)')
    .option('--step <duration>', 'the time between readings (default: 15s)')
    .option('--token <secret>', "the name of the variable that holds Prometheus's bearer token")
    .option('--phases <k>', 'how many (default: as many as the traces show)', wholeNumber(1))
    .addOption(new Option('--method <name>', 'how to find them (default: crbm-hmm)').choices(PHASE_METHODS))
    .option('--seed <s>', 'for every random choice', wholeNumber(0))
    .option('--columns <names>', 'the columns to use, between commas; * matches anything', names)
    .option('--ignore <names>', 'the columns to leave out', names)
    .option('--history <rows>', 'how many earlier rows the CRBM sees', wholeNumber(1))
    .option('--hidden <units>', "the CRBM's hidden units", wholeNumber(1))
    .option('--epochs <n>', 'the most passes of training', wholeNumber(0))
    .option('--json', JSON_HELP)
    .addHelpText(
      'after',
      examples(
        'sonde phases node1.csv node2.csv --out phases',
        'sonde phases --study redis-3fa2c1.1 --phases 3 --out phases',
        "sonde phases --prometheus http://localhost:9090 --query 'cpu=sum(rate(process_cpu_seconds_total[1m]))' --from 6h --out phases",
      ),
    )
    .action(async (traces, options) => loadCommand('phases').phases(traces, options));
  program
    .command('bottleneck')
    .summary('predict the time that a configuration spends in each phase')
    .argument('<results>', "a study's folder of results, or its phase-times.json")
    .argument('[name=value...]', 'the configuration')
    .option('--json', JSON_HELP)
    .addHelpText('after', examples('sonde bottleneck results buffers_mb=512 cpus=4'))
    .action(async (results, assignments, options) =>
      loadCommand('bottleneck').bottleneck(results, assignments, options),
    );
}
