#!/usr/bin/env node
import { isInputError, messageOf } from '../shared/errors';
import { createProgram } from './program';
import { EXIT_STATUS } from './terminal/exit';
import { printError } from './terminal/print';

// A reader such as `head` may close the pipe early. That is no failure, and a study must still be torn down.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE' && error.code !== 'EIO') throw error;
  });
}

const commandName = process.argv.slice(2).find((word) => word !== 'help' && !word.startsWith('-'));

createProgram((name) => name === commandName)
  .parseAsync()
  .catch((error: unknown) => {
    for (const problem of isInputError(error) ? error.problems : [messageOf(error)]) printError(problem);
    process.exitCode = isInputError(error) ? EXIT_STATUS.badInput : EXIT_STATUS.failed;
  });
