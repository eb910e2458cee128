import { configOf, expandTokens } from '../../activities/hosts/ssh/config';
import { temporaryFolder } from '../support/folders';

const configIn = (files, host, user) => configOf({ host, user }, { HOME: temporaryFolder(files) });

test("without a file, a machine is what its name says, and the system's known hosts count", () => {
  expect(configIn({}, 'node')).toMatchObject({
    hostName: 'node',
    jumps: [],
    globalKnownHosts: ['/etc/ssh/ssh_known_hosts'],
  });
});

test('a file as people write it is read as ssh reads it, and the first value wins', () => {
  const files = {
    '.ssh/config': [
      '# Lab\r\nInclude conf.d/*.conf ~/missing\r',
      'Host other\n  Include unrelated',
      'host node? !node9\n\thostname=%h.lab.example  # the rack\n  Include deeper\n  user late\n  IdentityFile ~/.ssh/a',
      'Match user admin\n  ProxyJump one,ssh://me@two:2200',
      'Match exec "exit 0"\n  HostKeyAlias never',
      'Host *\n  Port 22\n  IdentityFile "~/my keys/b"\n  ProxyJump none\n  UserKnownHostsFile ~/x ~/y',
    ].join('\n'),
    '.ssh/conf.d/a.conf': 'Host node1\n  Port 2222',
    '.ssh/conf.d/b.conf.bak': 'Port 1',
    '.ssh/unrelated': 'Host *\n  User wrong',
    '.ssh/deeper': 'Host elsewhere\n  User wrong',
  };
  expect(configIn(files, 'node1')).toMatchObject({
    ...{ hostName: 'node1.lab.example', port: 2222, user: 'late', hostKeyAlias: undefined, jumps: [] },
    ...{ identityFiles: ['~/.ssh/a', '~/my keys/b'], userKnownHosts: ['~/x', '~/y'] },
  });
  expect(configIn(files, 'node9', 'admin')).toMatchObject({
    hostName: 'node9',
    port: 22,
    jumps: ['one', 'me@two:2200'],
  });
});

test.each([
  ['Include config', /config includes itself/],
  ['Port ssh', /gives node the port "ssh"/],
])('%s is refused', (text, message) => {
  expect(() => configIn({ '.ssh/config': text }, 'node')).toThrow(message);
});

test('tokens in a path are filled in', () => {
  expect(expandTokens('%d/%n-%r@%h:%p%%', 'alias', { host: 'real', port: 22, user: 'me' })).toBe('~/alias-me@real:22%');
});
