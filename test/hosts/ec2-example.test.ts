import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { temporaryFolder } from '../support/folders';

const host = parse(readFileSync(join(__dirname, '../../examples/hosts/ec2/study.yaml'), 'utf8')).hosts.default;

/** A mock of the command, whose search shows an instance only at the third try. */
const AWS = `#!/bin/sh
echo "$*" >> calls
case "$*" in
  *run-instances*) [ -z "$LOSES_REPLY" ] && echo i-1 ;;
  *--filters*) [ "$(grep -c filters calls)" -lt 3 ] || echo i-1 ;;
esac`;

function callsOf(scripts, LOSES_REPLY = '') {
  const cwd = temporaryFolder({ 'bin/aws': AWS, 'bin/sleep': '#!/bin/sh', calls: '' });
  const names = { SONDE_HOST: 'a', SONDE_STUDY: 'b', SONDE_EXPIRES: 'c', SONDE_OUTPUT: 'output', INSTANCE_TYPE: 'd' };
  const env = { ...host.env, ...names, LOSES_REPLY, PATH: `${cwd}/bin:/usr/bin:/bin` };
  const statuses = scripts.map((name) => spawnSync('sh', ['-euc', host[name]], { cwd, env }).status);
  return { statuses, calls: readFileSync(join(cwd, 'calls'), 'utf8') };
}

test('the EC2 example gives its instance a security group, and terminates it without a search', () => {
  const { statuses, calls } = callsOf(['create', 'destroy']);
  expect(statuses).toEqual([0, 0]);
  expect(calls).toMatch(/--security-group-ids sg-.*terminate-instances --instance-ids i-1\n$/s);
  expect(calls).not.toContain('--filters');
});

test('it outwaits an empty search for an instance whose id was lost, and asks nothing if none was ordered', () => {
  expect(callsOf(['create', 'destroy'], 'yes')).toEqual({
    statuses: [1, 0],
    calls: expect.stringMatching(/terminate-instances --instance-ids i-1\n$/),
  });
  expect(callsOf(['destroy'])).toEqual({ statuses: [0], calls: '' });
});
