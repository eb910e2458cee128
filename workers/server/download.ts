// A program that downloads the Temporal CLI with the SDK. Its arguments are a folder and a version.
// It has a process of its own because the SDK's download cannot be stopped, and the SDK takes over Ctrl-C.
import { mkdirSync, readdirSync } from 'node:fs';
import { TestWorkflowEnvironment } from '@temporalio/testing';
import { messageOf } from '../../shared/errors';

const [downloadDir, version] = process.argv.slice(2);
mkdirSync(downloadDir, { recursive: true });

// The SDK downloads only as part of starting a server. `--help` keeps that from starting, so the call always fails,
// and what counts is the file, to which the SDK gives its name only when it is whole.
const executable = { type: 'cached-download', downloadDir, version } as const;
TestWorkflowEnvironment.createLocal({ server: { executable, extraArgs: ['--help'], startupTimeout: 1 } }).catch(
  (error: unknown) => {
    console.error(messageOf(error));
    process.exit(readdirSync(downloadDir).some((name) => name.endsWith(version)) ? 0 : 1);
  },
);
