import { Command } from 'commander';
import * as deployments from './definitions/deployments';
import * as importing from './definitions/import';
import * as models from './definitions/models';
import * as phaseModels from './definitions/phase-models';
import * as phases from './definitions/phases';
import * as services from './definitions/services';
import * as studies from './definitions/studies';
import { EXIT_STATUS } from './exit-status';

const GROUPS = [studies, deployments, models, phases, phaseModels, services, importing];

/** Definitions hold only arguments and help. Each command's code is loaded when it runs, which keeps start-up quick. */
export function createProgram(): Command {
  const { version, description } = require('../../package.json') as { version: string; description: string };
  const program = new Command('sonde')
    .description(description)
    .version(version)
    .showHelpAfterError('Add --help for usage and examples.')
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? EXIT_STATUS.done : EXIT_STATUS.badInput));
  for (const group of GROUPS) group.define(program);
  return program;
}
