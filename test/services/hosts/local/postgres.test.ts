import { readdirSync } from 'node:fs';
import type { WorkerMachine } from '../../../../activities/hosts/local/machine';
import { localHosts } from '../../../hosts/local/fixture';
import { outputOf, runOn } from '../../../support/hosts';
import { isAlive } from '../../../support/processes';

// Needs root and Debian's PostgreSQL, which runs as another user and puts each of its processes in its own session.
const PROGRAMS = `/usr/lib/postgresql/${readdirSync('/usr/lib/postgresql')[0]}/bin`;
const environment = {
  ...process.env,
  PATH: `${PROGRAMS}:/usr/sbin:${process.env.PATH}`,
  PGHOST: '127.0.0.1',
  PGUSER: 'postgres',
};

describe.each<[string, Partial<WorkerMachine>]>([
  ['with cgroups', {}],
  ['without cgroups', { cgroups: {} }],
])('PostgreSQL on a local host %s', (_, machine) => {
  const { create } = localHosts({ machine, environment });

  test('is snapshotted while it runs, counted, ended whole, and restored for its own user', async () => {
    const umask = process.umask(0o077);
    const { host } = await create().finally(() => process.umask(umask));
    const env = { PGPORT: String((await host.freePorts(1))[0]) };
    const query = async (sql: string) => (await runOn(host, ['psql', '-Atc', sql], { env })).stdout;
    const start = () => runOn(host, `runuser -u postgres -- pg_ctl -D data -o '-k ""' -w start`, { id: 'db', env });
    const written = async () =>
      Number((await host.readCounters()).find(({ name }) => name === 'disk_write_mb_s')?.value);

    const init = `install -d -o postgres data; runuser -u postgres -- sh -c 'initdb -N data && echo "by=$USER" >> "$SONDE_OUTPUT"'`;
    expect(await runOn(host, init)).toMatchObject({ exitStatus: 0, outputs: 'by=postgres\n' });
    expect(await start()).toMatchObject({ exitStatus: 0 });
    await query('create table kept as select 1 as n');
    await host.snapshot('step');

    const writtenBefore = await written();
    await query('insert into kept select generate_series(1, 300000)');
    expect((await written()) - writtenBefore).toBeGreaterThan(10);
    const pids = (await query('select pid from pg_stat_activity where pid <> pg_backend_pid()')).trim().split('\n');
    expect(pids.filter(isAlive).length).toBeGreaterThan(3);
    await host.stop('db');
    expect(pids.filter(isAlive)).toEqual([]);

    await host.restore('step');
    expect(await outputOf(host, 'find data ! -user postgres')).toBe('');
    expect(await start()).toMatchObject({ exitStatus: 0 });
    expect(await query('select count(*) from kept')).toBe('1\n');
  });
});
