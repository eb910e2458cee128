// Preloaded into the command under test, to tell its peak resident memory, threads included, as it ends.
import { writeSync } from 'node:fs';
import { isMainThread } from 'node:worker_threads';

if (isMainThread) process.on('exit', () => writeSync(2, `\npeak_kib=${process.resourceUsage().maxRSS}\n`));
