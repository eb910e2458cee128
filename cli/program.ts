import { Command } from 'commander';
import { define as definePhases } from './definitions/phases';
import { define as defineServices } from './definitions/services';
import { define as defineStudies } from './definitions/studies';
import { EXIT_STATUS } from './exit-status';

/** Definitions hold only arguments and help. Each command's code is loaded when it runs, which keeps start-up quick. */
export function createProgram(): Command {
  const { version, description } = require('../../package.json') as { version: string; description: string };
  const program = new Command('sonde')
    .description(description)
    .version(version)
    .showHelpAfterError('Add --help for usage and examples.')
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? EXIT_STATUS.done : EXIT_STATUS.badInput));
  for (const define of [defineStudies, defineServices, definePhases]) define(program);
  for (const group of ['deployments', 'models', 'phase-models', 'import']) {
    if (require('node:fs').existsSync(`${__dirname}/definitions/${group}.js`))
      require(`./definitions/${group}`).define(program);
  }
  return program;
}
