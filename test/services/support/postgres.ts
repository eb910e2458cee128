import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { anyFreePort } from '../../../workers/server/ports';
import { afterFile } from '../../support/cleanup';
import { temporaryFolder } from '../../support/folders';

/** Debian's PostgreSQL on a loopback port, until the end of the test file. */
export async function startPostgres() {
  const folder = temporaryFolder();
  execFileSync('chown', ['postgres', folder]);
  const programs = path.join('/usr/lib/postgresql', fs.readdirSync('/usr/lib/postgresql').sort().at(-1), 'bin');
  const run = (program, ...args) =>
    execFileSync('runuser', ['-u', 'postgres', '--', path.join(programs, program), ...args], {
      cwd: folder,
      stdio: 'ignore',
    });
  const port = await anyFreePort();
  const control = (action) =>
    run('pg_ctl', '-D', 'data', '-l', 'log', '-w', '-m', 'fast', '-o', `-h 127.0.0.1 -p ${port} -k '' -F`, action);
  run('initdb', '--no-sync', '--encoding', 'UTF8', 'data');
  control('start');
  afterFile(() => control('stop'));
  return {
    restart: () => control('restart'),
    useTls({ cert, key }) {
      fs.writeFileSync(path.join(folder, 'data/server.crt'), cert);
      fs.writeFileSync(path.join(folder, 'data/server.key'), key, { mode: 0o600 });
      execFileSync('chown', ['postgres', path.join(folder, 'data/server.key')]);
      fs.appendFileSync(path.join(folder, 'data/postgresql.conf'), 'ssl = on\n');
      control('restart');
    },
    newDatabase(name) {
      run('createdb', '-h', '127.0.0.1', '-p', String(port), name);
      return `postgres://postgres@127.0.0.1:${port}/${name}`;
    },
  };
}
