import { Kysely, sql } from 'kysely';
import { postgresEngine } from '../../activities/store/postgres';
import { project } from '../support/sonde';
import { makeCertificate } from './hosts/support/certificate';
import { startPostgres } from './support/postgres';

test('sslmode means what it means to psql, and brings no warning', async () => {
  const postgres = await startPostgres();
  const url = postgres.newDatabase('tls');
  const [certificate, other] = [makeCertificate(), makeCertificate()];
  const outcomeOf = async (settings, address = url) => {
    const database = new Kysely({ dialect: postgresEngine(`${address}?${settings}`).dialect });
    return await sql`select ssl from pg_stat_ssl where pid = pg_backend_pid()`
      .execute(database)
      .then(({ rows }) => (rows[0].ssl ? 'encrypted' : 'plain'))
      .catch(({ message }) => message)
      .finally(() => database.destroy());
  };
  expect(await outcomeOf('sslmode=prefer')).toBe('plain');
  expect(await outcomeOf('sslmode=require')).toMatch(/does not support SSL/);

  postgres.useTls(certificate);
  const byName = url.replace('127.0.0.1', 'localhost');
  const trusted = `sslrootcert=${certificate.certFile}`;
  for (const [settings, outcome, address] of [
    ['sslmode=disable', /^plain/],
    ['sslmode=prefer', /^encrypted/],
    ['sslmode=require', /^encrypted/],
    ['sslmode=no-verify', /^encrypted/],
    [`sslmode=require&sslrootcert=${other.certFile}`, /self.signed/],
    ['sslmode=verify-ca', /self.signed/],
    ['sslmode=verify-full', /self.signed/],
    ['sslmode=verify-full&sslrootcert=system', /self.signed/],
    [`sslmode=verify-ca&${trusted}`, /^encrypted/, byName],
    [`sslmode=verify-full&${trusted}`, /does not match/, byName],
  ]) {
    expect([settings, await outcomeOf(settings, address)]).toEqual([settings, expect.stringMatching(outcome)]);
  }
  const listed = await project({}, { SONDE_DATABASE_URL: `${url}?sslmode=require` }).sonde('list');
  expect(listed).toMatchObject({ status: 0, stderr: expect.not.stringMatching(/warning/i) });
});
