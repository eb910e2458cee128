import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createSshProvider } from '../../../activities/hosts/ssh/provider';
import { anyFreePort } from '../../../workers/server/ports';
import { describeHostContract } from '../../hosts/contract';
import { eventually } from '../../support/eventually';
import { temporaryFolder } from '../../support/folders';
import { outputOf, requestFor, runOn } from '../../support/hosts';
import { isAlive } from '../../support/processes';
import { makeKey, publicKeyOf, startLink, startSshd } from './support/sshd';
import { deploymentOf, newContext, POOL_LOCK, specOf, tracked } from './support/worker';

const PASSPHRASE = 'open sesame';
const FREE_MACHINE = 'a free machine of its pool';

let sshd;
let lockedKey;
let context;
let worker;

const specWith = (fields = {}) => specOf({ ...sshd.host, ...fields });
const createWith = (fields) => worker.create(requestFor(specWith(fields)));
const knownHosts = (text) => join(temporaryFolder({ known_hosts: text }), 'known_hosts');
const poolOf = (count) => specWith({ machines: sshd.host.machines.slice(0, count) });

beforeAll(async () => {
  lockedKey = makeKey('ecdsa', PASSPHRASE);
  sshd = await startSshd({ addresses: ['127.0.0.1', '127.0.0.2', '127.0.0.3'], keys: [makeKey(), lockedKey] });
});
afterAll(() => sshd.stop());

describeHostContract('An SSH host', async () => {
  const context = await newContext();
  return { spec: specWith(), newProvider: () => createSshProvider(context) };
});

describe('SSH hosts', () => {
  beforeEach(async () => {
    context = await newContext({ KEY_PASSPHRASE: PASSPHRASE });
    worker = tracked(createSshProvider(context, 3000));
  });
  afterEach(async () => {
    await worker.end();
    expect(readdirSync(sshd.host.folder)).toEqual([]);
  });

  describe('logging in', () => {
    test('a key with a passphrase works, and without it is refused', async () => {
      await worker.expectRefusal(requestFor(specWith({ key_file: lockedKey })), /cannot be used.*key_passphrase/);
      await worker.expectRefusal(requestFor(specWith({ key_file: lockedKey, key_passphrase: 'UNSET' })), /UNSET/);
      expect(
        await outputOf(await createWith({ key_file: lockedKey, key_passphrase: 'KEY_PASSPHRASE' }), 'echo in'),
      ).toBe('in\n');
    });

    test("without key_file, the agent's key is used", async () => {
      const SSH_AUTH_SOCK = join(temporaryFolder(), 'agent');
      const agent = spawn('ssh-agent', ['-D', '-a', SSH_AUTH_SOCK], { stdio: 'ignore' });
      try {
        await eventually(() => existsSync(SSH_AUTH_SOCK));
        execFileSync('ssh-add', ['-q', sshd.host.key_file], { env: { PATH: process.env.PATH, SSH_AUTH_SOCK } });
        context.environment.SSH_AUTH_SOCK = SSH_AUTH_SOCK;
        expect(await outputOf(await createWith({ key_file: undefined }), 'echo in')).toBe('in\n');
      } finally {
        agent.kill();
        await once(agent, 'exit');
      }
    });

    test('the usual files under HOME are the default, even when the agent is dead', async () => {
      mkdirSync(join(context.home, '.ssh'));
      copyFileSync(sshd.host.key_file, join(context.home, '.ssh/id_ed25519'));
      copyFileSync(sshd.host.known_hosts, join(context.home, '.ssh/known_hosts'));
      context.environment.SSH_AUTH_SOCK = join(context.home, 'no-agent');
      expect(await outputOf(await createWith({ key_file: undefined, known_hosts: undefined }), 'echo in')).toBe('in\n');
    });

    test('a wrong key is refused, and no machine stays leased', async () => {
      const request = requestFor(specWith({ key_file: makeKey() }));
      await worker.expectRefusal(request, /accepted no key for the user/);
      expect(await context.store.leases.heldBy(request.name)).toEqual([]);
    });

    test.each([
      ['unknown', () => '', /is not in .*SHA256:.*ssh-keyscan/],
      ['changed', () => `* ${publicKeyOf(makeKey())}`, /differs from/],
      ['revoked', (key) => `* ${key}\n@revoked * ${key}`, /revoked/],
      ['excluded', (key) => `*,![127.0.0.1]:* ${key}`, /is not in/],
    ])('a host key that is %s is refused', async (_, textOf, message) => {
      const known_hosts = knownHosts(textOf(publicKeyOf(sshd.hostKeys.ed25519)));
      await worker.expectRefusal(requestFor(specWith({ known_hosts })), message);
    });

    test("a hashed entry for the server's second kind of key is enough", async () => {
      const known_hosts = knownHosts(`# Machines\n[127.0.0.1]:${sshd.port} ${publicKeyOf(sshd.hostKeys.ecdsa)}\n`);
      execFileSync('ssh-keygen', ['-q', '-H', '-f', known_hosts], { stdio: 'ignore' });
      expect(readFileSync(known_hosts, 'utf8')).toContain('|1|');
      expect(await outputOf(await createWith({ known_hosts }), 'echo in')).toBe('in\n');
    });

    test('a jump host carries the connection, and its key is checked too', async () => {
      const bastion = await startSshd({ keys: [sshd.host.key_file] });
      try {
        const [jump] = bastion.host.machines;
        await worker.expectRefusal(requestFor(specWith({ jump })), `key of ${jump}`);
        const known_hosts = knownHosts([sshd, bastion].map(({ host }) => readFileSync(host.known_hosts)).join(''));
        expect(await outputOf(await createWith({ jump, known_hosts }), 'echo in')).toBe('in\n');
        expect(bastion.log()).toContain('Accepted publickey');
      } finally {
        await worker.end();
        await bastion.stop();
      }
    });
  });

  test.each([
    [
      `echo 'Please login as the user "debian" rather than the user "root".'; exec cat`,
      /said: Please login as .*"debian"/,
    ],
    ['/usr/sbin/nologin', /ran no shell. It said: This account is currently not available/],
  ])('an account that only runs %s is refused, with its own words', async (command, message) => {
    const stock = await startSshd({ moreSettings: [`ForceCommand ${command}`] });
    await worker.expectRefusal(requestFor(specOf(stock.host)), message).finally(stock.stop);
  });

  describe('~/.ssh/config', () => {
    const bare = { key_file: undefined, known_hosts: undefined };
    const configure = (text) => {
      mkdirSync(join(context.home, '.ssh'), { recursive: true });
      writeFileSync(join(context.home, '.ssh/config'), text);
    };

    test('gives an alias its address, port, key, known hosts and jump host, and yields to the study', async () => {
      const bastion = await startSshd();
      configure(`Host node
          HostName 127.0.0.2
          Port ${sshd.port}
          IdentityFile "${sshd.host.key_file}"
          GlobalKnownHostsFile "${sshd.host.known_hosts}"
        Host gate
          HostName 127.0.0.1
          Port ${bastion.port}
          IdentityFile "${bastion.host.key_file}"
          UserKnownHostsFile "${bastion.host.known_hosts}"
        Host *
          ProxyJump gate`);
      try {
        await worker.expectRefusal(
          requestFor(specWith({ ...bare, machines: ['nobody-here@node'] })),
          `127.0.0.2:${sshd.port} accepted no key for the user nobody-here`,
        );
        const host = await createWith({ ...bare, machines: ['node'] });
        expect(await outputOf(host, 'echo "$SONDE_ADDRESS"')).toBe('127.0.0.2\n');
        expect(bastion.log()).toContain('Accepted publickey');
      } finally {
        await worker.end();
        await bastion.stop();
      }
    });

    test('a ProxyCommand is named when the machine cannot be reached without it', async () => {
      configure(`Host node\nHostName 127.0.0.1\nPort ${await anyFreePort()}\nProxyCommand false`);
      await worker.expectRefusal(
        requestFor(specWith({ machines: ['node'] })),
        /ECONNREFUSED.*does not run the ProxyCommand/,
      );
    });
  });

  describe('the pool', () => {
    test('a busy pool waits, across workers, until a machine is given back, and says so', async () => {
      const first = requestFor(poolOf(1));
      expect([...(await worker.begin(first)).waits]).toEqual([]);
      const other = tracked(createSshProvider(context));
      const { created, waits } = await other.begin(requestFor(poolOf(1)));
      expect([...waits]).toEqual([FREE_MACHINE]);
      await worker.provider.destroy(first);
      expect((await created).address).toBe('127.0.0.1');
      await other.end();
    });

    test('a cancelled wait holds nobody up', async () => {
      const [first, cancelled] = [requestFor(poolOf(1)), requestFor(poolOf(1))];
      await worker.create(first);
      const cancellation = new AbortController();
      const { created } = await worker.begin(cancelled, cancellation.signal);
      cancellation.abort();
      await expect(created).rejects.toMatchObject({ name: 'AbortError' });
      await worker.provider.destroy(cancelled);
      await worker.provider.destroy(first);
      await worker.create(requestFor(poolOf(1)));
    });

    test('deployments that each need most of the pool take turns, and never share a machine', async () => {
      const inUse = new Set();
      const deployments = [1, 2, 3].map(() => deploymentOf(poolOf(3), 2));
      // Each asks for one machine before any asks for its second.
      const firsts = await Promise.all(deployments.map(([request]) => worker.begin(request)));
      expect(firsts.flatMap(({ waits }) => [...waits])).toEqual([POOL_LOCK, POOL_LOCK]);
      const seconds = await Promise.all(deployments.map(([, request]) => worker.begin(request)));
      const foundPoolBusy = () => [...firsts, ...seconds].filter(({ waits }) => waits.has(FREE_MACHINE)).length;
      let placed = 0;
      const deploy = async (requests, index) => {
        const hosts = await Promise.all([firsts[index].created, seconds[index].created]);
        for (const { address } of hosts) {
          expect(inUse).not.toContain(address);
          inUse.add(address);
        }
        // It keeps its machines until the next deployment has tried to get them.
        const rank = ++placed;
        await eventually(() => rank === deployments.length || foundPoolBusy() >= rank);
        for (const { address } of hosts) inUse.delete(address);
        await Promise.all(requests.map((request) => worker.provider.destroy(request)));
      };
      await Promise.all(deployments.map(deploy));
    });

    test('a pool too small for the deployment is refused, and so are pools that overlap', async () => {
      await worker.expectRefusal(deploymentOf(poolOf(2), 3)[0], /needs 3 machines.*has 2/);
      const request = requestFor(poolOf(2));
      const fleet = [...request.fleet, { spec: poolOf(1), names: ['master'] }];
      await worker.expectRefusal({ ...request, fleet }, /overlap/);
    });

    test('a dead machine is passed over, and a pool with too few others is refused', async () => {
      const dead = `127.0.0.1:${await anyFreePort()}`;
      const spec = specWith({ machines: [dead, sshd.host.machines[1]] });
      expect((await worker.create(requestFor(spec))).address).toBe('127.0.0.2');
      await worker.expectRefusal(deploymentOf(spec, 2)[0], `${dead} .*ECONNREFUSED`);
    });
  });

  describe('a dropped connection', () => {
    let link;
    let request;
    let host;

    beforeEach(async () => {
      link = await startLink(sshd.port);
      request = requestFor(specWith({ machines: [`127.0.0.1:${link.port}`] }));
      host = await worker.create(request);
    });
    afterEach(async () => {
      await worker.end();
      link.stop();
    });

    test('a job goes on, runs once, loses no output, and is timed without the outage', async () => {
      const onOutput = (_, text) => {
        if (!text.includes('one')) return;
        link.down();
        setTimeout(link.up, 2000);
      };
      const result = await runOn(host, 'echo run >> runs; echo one; sleep 0.5; echo two', { onOutput });
      expect(result).toMatchObject({ exitStatus: 0, stdout: 'one\ntwo\n' });
      expect(result.wallSeconds).toBeLessThan(2);
      expect(await outputOf(host, 'cat runs')).toBe('run\n');
    });

    test('a job that passed its timeout meanwhile has timed out', async () => {
      const onOutput = () => {
        link.down();
        setTimeout(link.up, 2000);
      };
      expect((await runOn(host, 'echo begun; sleep 1.5', { onOutput, timeoutMs: 1000 })).ending).toBe('timeout');
    });

    test('a host that stays away is lost, and whoever gets its machine next clears it first', async () => {
      const pid = await outputOf(host, 'sleep 600 & echo $!');
      link.down();
      await expect(host.readCounters()).rejects.toMatchObject({ name: 'HostLost' });
      await expect(worker.provider.destroy(request)).rejects.toThrow('cannot be reached');
      expect(isAlive(pid)).toBe(true);
      link.up();
      const next = requestFor(request.spec);
      await worker.create(next);
      expect([isAlive(pid), readdirSync(sshd.host.folder)]).toEqual([false, [expect.stringContaining(next.name)]]);
      await worker.provider.destroy(request);
      expect(await context.store.leases.heldBy(next.name)).toHaveLength(1);
    });

    test('a machine that has restarted meanwhile is a lost host', async () => {
      await expect(runOn(host, 'echo earlier > ../boot; sleep 600')).rejects.toMatchObject({
        name: 'HostLost',
        message: expect.stringContaining('restarted'),
      });
    });
  });
});
