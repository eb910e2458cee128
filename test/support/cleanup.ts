const stages = { processes: [], files: [] };

afterAll(async () => {
  for (const cleanup of [...stages.processes.reverse(), ...stages.files]) await cleanup();
}, 120_000);

/** Runs after the test file, the latest first. All processes are ended before any files go. */
export function afterFile(cleanup, stage = 'processes') {
  stages[stage].push(cleanup);
}
