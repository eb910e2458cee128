#!/usr/bin/env node
import { isInputError, messageOf } from '../shared/errors';
import { EXIT_STATUS } from './exit-status';
import { createProgram } from './program';
import { printError } from './terminal/print';

// A reader such as `head` may close the pipe early. That is no failure, and a study must still be torn down.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE' && error.code !== 'EIO') throw error;
  });
}

createProgram()
  .parseAsync()
  .catch((error: unknown) => {
    for (const problem of isInputError(error) ? error.problems : [messageOf(error)]) printError(problem);
    process.exitCode = isInputError(error) ? EXIT_STATUS.badInput : EXIT_STATUS.failed;
  });
