import fs from 'node:fs';
import path from 'node:path';
import { anyFreePort } from '../../../workers/server/ports';
import { eventually } from '../../support/eventually';
import { temporaryFolder } from '../../support/folders';
import { isAlive } from '../../support/processes';
import { project, temporalProgram } from '../../support/sonde';

async function startAndStop(place, env = {}) {
  const dev = place.start(['dev', '--port', String(await anyFreePort())], env);
  await dev.said(/Task queue/);
  return dev.kill('SIGTERM');
}

const refusal = async (place, env = {}) => place.start(['dev', '--port', String(await anyFreePort())], env).done;
const pathWith = (...folders) => [...folders, process.env.PATH].join(path.delimiter);

test.concurrent('an empty database is made again, a home keeps to its version, and a damaged database gets the remedy', async () => {
  const real = temporaryFolder();
  fs.symlinkSync(await temporalProgram(), path.join(real, 'temporal'));
  const other = temporaryFolder({
    temporal: '#!/bin/sh\necho "temporal version 9.0.0 (Server 9.9.0, UI 9.0.0)"; [ "$1" = --version ]',
  });
  const place = project({ '.sonde/temporal/temporal.db': '' }, { SONDE_TEMPORAL_BIN: '', PATH: pathWith(real) });
  expect((await startAndStop(place)).status).toBe(0);
  expect(await refusal(place, { SONDE_TEMPORAL_BIN: path.join(other, 'temporal') })).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/Temporal server \d+\.\d+ made .*holds another version.*To start afresh/),
  });

  // A home that 0.1.0 made has only the server's log to tell the version.
  fs.rmSync(path.join(place.home, 'temporal/version'));
  expect((await startAndStop(place, { PATH: pathWith(other, real) })).status).toBe(0);

  for (const suffix of ['-wal', '-shm']) fs.rmSync(`${place.server.state.database}${suffix}`, { force: true });
  place.write('.sonde/temporal/temporal.db', 'This is no database. '.repeat(100));
  expect(await refusal(place)).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/database may be damaged. To start afresh, remove .*temporal:/),
  });
});

test.concurrent('a server that ignores the allowed hosts is refused', async () => {
  const forgetful = `#!/bin/bash\nexec "${await temporalProgram()}" "\${@/httpAllowedHosts/unknownSetting}"`;
  const place = project({ forgetful }, { SONDE_TEMPORAL_BIN: './forgetful' });
  expect(await refusal(place)).toMatchObject({ status: 2, stderr: expect.stringContaining('too old to keep web') });
  expect(place.server.running()).toBeUndefined();
});

test.concurrent('Ctrl-C ends a command that waits for an installation, and one that installs, with all its children', async () => {
  const micromamba = '#!/bin/sh\n/bin/sleep 600 & echo $$ $! > pids.new; /bin/mv pids.new pids; wait';
  const env = { SONDE_TEMPORAL_BIN: '', PATH: temporaryFolder({ micromamba }), XDG_CACHE_HOME: temporaryFolder() };
  const [installing, waiting] = [project({}, env), project({}, env)];
  const installer = installing.start(['dev']);
  await eventually(() => installing.has('pids'));
  const waiter = waiting.start(['dev']);
  await eventually(() => waiting.has('.sonde/locks/server'));
  for (const command of [waiter, installer]) {
    expect(await command.kill('SIGINT')).toMatchObject({ status: 1, stderr: expect.stringContaining('Interrupted') });
  }
  expect(installing.read('pids').split(' ').filter(isAlive)).toEqual([]);
});

test.concurrent('a server that will not come back ends the command with its words', async () => {
  const flaky = `#!/bin/sh\n[ -e broken ] && { echo "no licence to listen"; exit 1; }\nexec "${await temporalProgram()}" "$@"`;
  const place = project({ flaky }, { SONDE_TEMPORAL_BIN: './flaky' });
  const dev = place.start(['dev', '--port', String(await anyFreePort())]);
  await dev.said(/Task queue/);
  place.write('.sonde/temporal/broken', '');
  process.kill(place.server.running().pid, 'SIGKILL');
  expect(await dev.done).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/did not bring it back.*no licence to listen/s),
  });
});

test.concurrent('Ctrl-C ends a worker that waits for its service', async () => {
  const place = project({}, { TEMPORAL_ADDRESS: `127.0.0.1:${await anyFreePort()}` });
  const worker = place.start(['worker']);
  await eventually(() => place.has('.sonde/store.db'));
  expect(await worker.kill('SIGINT')).toMatchObject({ status: 1, stderr: expect.stringContaining('Interrupted') });
});
