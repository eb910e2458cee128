import { execFileSync, spawn } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { createScriptProvider } from '../../../activities/hosts/script/provider';
import { eventually } from '../../support/eventually';
import { temporaryFolder } from '../../support/folders';
import { outputOf, requestFor, runOn } from '../../support/hosts';
import { isAlive } from '../../support/processes';
import { listen } from './support/sshd';
import { NEVER, newContext, specOf, tracked } from './support/worker';

const PATH_PROGRAMS =
  `sh bash awk base64 cat chmod chown cp date dd env find grep head ln ls md5sum mkdir mkfifo mv readlink
  rm setsid sleep sort stat tail timeout touch`.split(/\s+/);

/** A PATH with only the usual tools: Debian's, without curl and wget, or busybox's. */
function toolsOf(system) {
  const folder = temporaryFolder();
  if (system === 'busybox') execFileSync('/bin/busybox', ['--install', '-s', folder]);
  else for (const name of PATH_PROGRAMS) fs.symlinkSync(`/usr/bin/${name}`, join(folder, name));
  return folder;
}

describe.each(['Debian', 'busybox'])("With %s's shell and tools", (system) => {
  const tools = toolsOf(system);
  let context;
  let worker;
  let folder;

  const requestCovering = (paths = []) => {
    const scripts = {
      create: 'echo address=127.0.0.1 >> "$SONDE_OUTPUT"',
      exec: 'PATH=$TOOLS exec sh',
      destroy: 'true',
    };
    return requestFor(specOf({ kind: 'script', ...scripts, env: { TOOLS: tools }, folder }), paths);
  };
  const inRoot = (path) => join(folder, fs.readdirSync(folder)[0], path);

  beforeEach(async () => {
    folder = temporaryFolder();
    context = await newContext();
    worker = tracked(createScriptProvider(context, 5000));
  });
  afterEach(async () => {
    await worker.end();
    expect(fs.readdirSync(folder)).toEqual([]);
  });

  test('a secret is on no command line and in no file, and a job may replace PATH', async () => {
    const host = await worker.create(requestCovering());
    const secret = randomBytes(8).toString('hex');
    await host.startService({
      id: 'db',
      command: 'echo "${#secret} $PATH"; exec /bin/sleep 600',
      env: { secret, PATH: '/none' },
    });
    await eventually(async () => (await host.serviceOutput('db')).log === '16 /none\n');
    expect(String(execFileSync('ps', ['-eww', '-o', 'args']))).not.toContain(secret);
    expect(() => execFileSync('grep', ['-rqF', '-D', 'skip', secret, folder, context.home])).toThrow();
  });

  test('stop finds daemons that hide, ends those that ignore it, and spares a stranger in the same folder', async () => {
    const host = await worker.create(requestCovering());
    const stranger = spawn('sleep', ['600'], { cwd: inRoot('work') });
    const script = `env -i /bin/setsid /bin/sleep 600 & echo $!
      /bin/setsid /bin/sleep 600 8<&- 9<&- & echo $!
      (env -i /bin/sh -c 'trap "" TERM; echo $$ > deaf; exec /bin/sleep 600' 8<&- 9<&-; true) &
      until [ -s deaf ]; do sleep 0.05; done; cat deaf`;
    const pids = (await outputOf(host, script, 'daemons')).trim().split('\n');
    expect(pids.map(isAlive)).toEqual([true, true, true]);
    await host.stop('daemons');
    expect(pids.map(isAlive)).toEqual([false, false, false]);
    await worker.end();
    expect(isAlive(stranger.pid)).toBe(true);
    stranger.kill();
  });

  test('a script that signals its whole group still gives its status', async () => {
    const host = await worker.create(requestCovering());
    expect(await runOn(host, 'trap "exit 7" TERM; kill 0; sleep 5')).toMatchObject({ exitStatus: 7 });
  });

  test('files arrive byte for byte, large and empty ones too', async () => {
    const files = [randomBytes(1_300_000), Buffer.alloc(0)].map((content, index) => ({
      path: `a '$b/-${index}`,
      content,
      isExecutable: false,
    }));
    const host = await worker.create(requestCovering(), NEVER, { files: async () => files });
    const digests = await outputOf(host, 'for file in "$SONDE_SOURCE"/*/*; do md5sum < "$file"; done');
    expect(digests.match(/\w+/g)).toEqual(files.map(({ content }) => createHash('md5').update(content).digest('hex')));
    const escaping = { files: async () => [{ ...files[1], path: '../escape' }] };
    await expect(worker.create(requestCovering(), NEVER, escaping)).rejects.toThrow('outside SONDE_SOURCE');
  });

  test('a redirect counts as an answer, wherever it leads', async () => {
    const server = createServer(({ url }, response) =>
      response.writeHead(url === '/?a=1&b' ? 302 : 503, { location: '/down' }).end(),
    );
    const url = `http://127.0.0.1:${await listen(server)}`;
    const host = await worker.create(requestCovering());
    expect([await host.answersHttp(`${url}/?a=1&b`), await host.answersHttp(`${url}/down`)]).toEqual([true, false]);
    await once(server.close(), 'close');
  });

  test('a snapshot and a restore copy only what changed, whatever the names are', async () => {
    const host = await worker.create(requestCovering());
    const odd = Buffer.concat([Buffer.from(inRoot("work/d/new\nline|'$(x) ")), Buffer.from([0xff])]);
    await outputOf(host, 'mkdir d; echo same > d/kept; echo old > d/file');
    fs.writeFileSync(odd, 'odd');
    const changeTimes = () => ['work', 'snapshot/copy/0'].map((top) => fs.statSync(inRoot(`${top}/d/kept`)).ctimeMs);
    await host.snapshot('first');
    const before = changeTimes();
    await outputOf(host, 'touch -r d/file time; echo new > d/file; touch -r time d/file');
    await host.snapshot('second');
    fs.writeFileSync(odd, 'ODD');
    await outputOf(host, 'echo bad > d/file');
    await host.restore('second');
    expect([fs.readFileSync(odd, 'utf8'), await outputOf(host, 'cat d/file')]).toEqual(['odd', 'new\n']);
    expect(changeTimes()).toEqual(before);
  });

  test('a snapshot that fails half-way does not count, lets services go on, and can be taken again', async () => {
    const host = await worker.create(requestCovering());
    await host.snapshot('first');
    await host.startService({ id: 'db', command: 'echo $$ > pid; exec sleep 600', env: {} });
    await eventually(() => fs.existsSync(inRoot('work/pid')));
    fs.mkdirSync(inRoot('snapshot/id.new'));
    await expect(host.snapshot('second')).rejects.toThrow('id.new');
    expect([await host.hasSnapshot('first'), await host.hasSnapshot('second')]).toEqual([false, false]);
    expect(await outputOf(host, 'grep State "/proc/$(cat pid)/status"')).toContain('sleeping');
    fs.rmdirSync(inRoot('snapshot/id.new'));
    fs.writeFileSync(inRoot('snapshot/copy/0/debris'), '');
    await host.snapshot('second');
    await outputOf(host, 'rm pid');
    await host.restore('second');
    expect(await outputOf(host, 'ls')).toBe('pid\n');
  });

  test('a restore refuses to go through a link that has replaced a folder above its path', async () => {
    const outside = temporaryFolder({ 'app/data/file': 'covered', 'other/data/precious': 'not covered' });
    const host = await worker.create(requestCovering([join(outside, 'app/data')]));
    await host.snapshot('step');
    fs.rmSync(join(outside, 'app'), { recursive: true });
    fs.symlinkSync('other', join(outside, 'app'));
    await expect(host.restore('step')).rejects.toMatchObject({ name: 'HostLost' });
    expect(fs.readdirSync(join(outside, 'other/data'))).toEqual(['precious']);
  });

  test('paths that a restore could ruin are refused before any snapshot, also behind a link', async () => {
    const link = join(temporaryFolder(), 'link');
    fs.symlinkSync(context.home, link);
    for (const path of ['/', '/usr/', '/dev/x', '~', '..', link, folder]) {
      await worker.expectRefusal(requestCovering([path]), /The snapshot path/);
    }
  });
});
