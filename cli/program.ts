import { Command } from 'commander';
import { EXIT_STATUS } from './terminal/exit';

/** What `sonde --help` lists. Each command's arguments, help and action are in commands/NAME.ts. */
const COMMANDS: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  'Studies:': {
    'init [file]': 'write a commented study to start from',
    'plan [options] <study>': 'check a study and show its space, steps and budget; deploys nothing',
    'suggest [options] <study>': 'print the next configurations to measure yourself; needs no server',
    'run [options] <study>': 'run a study, or pick up an unfinished one',
    'status [options] <id>': 'show where a study stands',
    'cancel <id>': 'stop a study, tear it down and keep its samples',
    'list [options]': 'list what the store holds',
    'export [options] <id>': "write a stored study's samples, model and report",
    'delete <id>': 'remove a study from the store, and give the space back',
  },
  'Deployments:': {
    'deploy [options] <study> [name=value...]': 'deploy one configuration, with its output live',
    'logs [options] <id>': "show the output of a study's or a deployment's steps",
    'cleanup [options]': 'destroy what deployments that are no longer running left behind',
  },
  'Models, offline:': {
    'predict [options] <model> [name=value...]': 'predict the metrics of any configurations',
    'recommend [options] <model>': 'find the best configurations for a goal, without deploying',
    'compare [options] <before> <after>': 'show where two studies differ beyond their noise',
    'fit [options] <table>': 'make a model from measurements that you already have',
    'simulate [options] <table>': 'try a budget and a sampler on a measured table',
  },
  'Phases:': {
    'phases [options] [trace...]': "learn the phases of trace files, or of a study's telemetry",
    'bottleneck [options] <results> [name=value...]': 'predict the time that a configuration spends in each phase',
  },
  'Phase models, offline:': {
    'label [options] <phase-model> <trace>': 'give each row of a trace its phase',
    'forecast [options] <phase-model> <trace>': 'forecast the readings and the phase that follow a trace',
  },
  'Serving:': {
    'dev [options]': 'keep a Temporal server, its Web UI and a worker up',
    'worker [options]': 'work for an existing Temporal service',
  },
  'Other tools:': {
    import: "turn another tool's description into a study",
  },
};

interface CommandFile {
  define(command: Command): void;
}

/** Loads only the commands that are needed, which keeps start-up quick. The others are only listed in the help. */
export function createProgram(isNeeded: (name: string) => boolean = () => true): Command {
  const { version, description } = require('../../package.json') as { version: string; description: string };
  const program = new Command('sonde')
    .description(description)
    .version(version)
    .showHelpAfterError('Add --help for usage and examples.')
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? EXIT_STATUS.done : EXIT_STATUS.badInput));
  for (const [heading, commands] of Object.entries(COMMANDS)) {
    program.commandsGroup(heading);
    for (const [usage, summary] of Object.entries(commands)) {
      const [name] = usage.split(' ');
      // Not `import()`, whose first call starts Node's other module loader and so slows a quick command.
      const file: CommandFile | undefined = isNeeded(name) ? require(`./commands/${name}`) : undefined;
      const command = program.command(file ? name : usage).summary(summary);
      file?.define(command);
    }
  }
  return program;
}
