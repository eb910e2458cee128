import type { Host, HostProvider, HostRequest, Source } from '../../activities/hosts/host';
import type { Command } from '../../shared/study/study';
import { eventually } from '../support/eventually';
import { outputOf, requestFor, runOn } from '../support/hosts';
import { checkArtifacts } from './artifacts-contract';
import { testUnrulyJobs } from './jobs-contract';

export interface HostFixture {
  /** A provider that shares no memory with earlier ones, like that of a restarted worker. */
  newProvider(): HostProvider | Promise<HostProvider>;
  readonly spec: HostRequest['spec'];
  /** A command that serves the working directory over HTTP on $PORT, in the foreground. Busybox's by default. */
  readonly httpServer?: Command;
}

const fileOf = (path: string, text: string, isExecutable = false) => ({
  path,
  isExecutable,
  content: Buffer.from(text),
});

const SOURCE: Source = {
  files: async () => [
    fileOf('bin/greet it.sh', '#!/bin/sh\necho "hello $1"\n', true),
    fileOf('data.txt', 'data\n'),
    fileOf('windows.sh', '#!/bin/sh\r\necho hello\r\n', true),
  ],
};

/** Every name with its type, mode, link count and target, then every file's lines. */
const DESCRIBE_FILES = `
  find . ! -name . -exec ls -ldn {} + | awk '{ if ($1 ~ /^d/) $2 = ""; $5 = $6 = $7 = $8 = ""; print }' | sort
  find . -type f -exec grep '' /dev/null {} + | sort`;

/** What every kind of host must do. It sees a host only through the interface, and its scripts are POSIX sh. */
export function describeHostContract(title: string, setUp: () => HostFixture | Promise<HostFixture>): void {
  describe(`${title} keeps the host contract`, () => {
    let fixture: HostFixture;
    let provider: HostProvider;
    let request: HostRequest;
    let host: Host;

    const create = () => provider.create(request, SOURCE, new AbortController().signal);
    const sh = (script: string, id?: string) => outputOf(host, script, id);
    const serve = (id: string, command: Command, env = {}) => host.startService({ id, command, env });
    const exists = async (file: string) => (await runOn(host, `test -s ${file}`, { id: 'check' })).exitStatus === 0;
    const hasEnded = (id: string) => eventually(async () => !(await host.serviceState(id)).isRunning);
    const restartWorker = async () => {
      await provider.close();
      provider = await fixture.newProvider();
      host = await provider.open(request);
    };
    /** A zombie has ended, though `kill -0` finds it. */
    const isAlive = async (pidFile: string) => {
      const script = `pid=$(cat ${pidFile})
        if kill -0 "$pid" && ! grep -q '^State:.Z' "/proc/$pid/status"; then echo alive; fi`;
      return (await sh(script)) === 'alive\n';
    };

    beforeAll(async () => {
      fixture = await setUp();
      provider = await fixture.newProvider();
    });
    beforeEach(async () => {
      request = requestFor(fixture.spec);
      host = await create();
    });
    afterEach(() => provider.destroy(request));
    afterAll(() => provider.close());

    test('a job starts in an empty folder, which later jobs share', async () => {
      expect(await sh('ls -A; echo kept > file')).toBe('');
      expect(await sh('cat file', 'other')).toBe('kept\n');
    });

    test('a job gives its exit status, and its two streams apart', async () => {
      const result = await runOn(host, 'printf "out é"; printf err >&2; exit 75');
      expect(result).toMatchObject({ exitStatus: 75, stdout: 'out é', stderr: 'err' });
      expect(await runOn(host, 'kill -9 $$')).toMatchObject({ exitStatus: 137 });
      expect(await runOn(host, 'true')).toMatchObject({ ending: 'exited', exitStatus: 0 });
    });

    test('a script stops at a failing command or an unset variable, and its stdin is closed', async () => {
      expect(await runOn(host, 'false; echo went on')).toMatchObject({ exitStatus: 1, stdout: '' });
      expect((await runOn(host, 'echo "$never_set"')).exitStatus).not.toBe(0);
      expect(await sh('cat; echo done')).toBe('done\n');
    });

    test('values and arguments arrive as their own characters', async () => {
      const value = `$(touch x); 'a' "b" \`touch y\` \\n é *\nsecond line\n`;
      const env = { value, empty: '', status: 'mine' };
      expect((await runOn(host, 'printf %s "$value$empty$status"', { env })).stdout).toBe(`${value}mine`);
      expect((await runOn(host, ['printf', '%s|', value, '', '$HOME'])).stdout).toBe(`${value}||$HOME|`);
      expect(await sh('ls -A')).toBe('');
    });

    test('a job does not inherit a withheld variable, and has it when it is given', async () => {
      const script = 'env | grep "^HOME=" || true';
      host = await provider.open({ ...request, withheldNames: ['HOME'] });
      expect(await sh(script)).toBe('');
      expect((await runOn(host, script, { env: { HOME: '/given' } })).stdout).toBe('HOME=/given\n');
    });

    test('a missing program is exit status 127, with a message', async () => {
      for (const command of ['no-such-program', ['no-such-program', 'argument']]) {
        const { exitStatus, stderr } = await runOn(host, command);
        expect([exitStatus, stderr]).toEqual([127, expect.stringContaining('no-such-program')]);
      }
    });

    test("a job is told of its host, and finds the study's files", async () => {
      expect(await sh('echo "$SONDE_HOST $SONDE_ADDRESS"')).toBe(`${request.name} ${host.address}\n`);
      const script = 'cd "$SONDE_SOURCE"; "bin/greet it.sh" you; cat data.txt';
      expect(await sh(script)).toBe('hello you\ndata\n');
    });

    test('the outputs and metrics files are empty at each run', async () => {
      const script = 'echo "a=$n" >> "$SONDE_OUTPUT"; echo "m=$n" >> "$SONDE_METRICS"';
      await runOn(host, script, { env: { n: '1' } });
      expect(await runOn(host, script, { env: { n: '2' } })).toMatchObject({ outputs: 'a=2\n', metrics: 'm=2\n' });
    });

    test('a large output arrives whole and in order', async () => {
      const { stdout } = await runOn(host, `awk 'BEGIN { for (i = 0; i < 100000; i++) print "é" i }'`);
      expect(stdout === Array.from({ length: 100_000 }, (_, index) => `é${index}\n`).join('')).toBe(true);
    });

    test('output arrives while the job runs, and the wall time covers the job', async () => {
      let seen = '';
      const startMs = performance.now();
      const onOutput = (_: string, text: string) => {
        seen += text;
      };
      const running = runOn(host, 'echo early; until test -e go; do sleep 0.05; done; sleep 0.2', { onOutput });
      await eventually(() => seen === 'early\n');
      await sh('touch go');
      const { wallSeconds, endedAtMs = performance.now() } = await running;
      expect(wallSeconds).toBeGreaterThanOrEqual(0.19);
      expect(endedAtMs).toBeGreaterThanOrEqual(startMs + 1000 * wallSeconds);
      expect(wallSeconds).toBeLessThanOrEqual((performance.now() - startMs) / 1000);
    });

    test('a job ends with its own process, and what it left goes on printing until it is stopped', async () => {
      await sh(
        '(until test -e go; do sleep 0.05; done; echo a; sleep 0.1; echo b; echo c > printed; sleep 600) & echo $! > pid',
        'job',
      );
      await restartWorker();
      await sh('touch go');
      await eventually(() => exists('printed'));
      await host.stop('never-ran');
      expect(await isAlive('pid')).toBe(true);
      await host.stop('job');
      expect(await isAlive('pid')).toBe(false);
    });

    test("stopping a job ends what its earlier runs left, and no other job's processes", async () => {
      await sh('sleep 600 & echo $! > first', 'job');
      await sh('sleep 600 & echo $! > second', 'job');
      await sh('sleep 600 & echo $! > bystander', 'job.2');
      await host.stop('job');
      expect([await isAlive('first'), await isAlive('second'), await isAlive('bystander')]).toEqual([
        false,
        false,
        true,
      ]);
    });

    test('a timeout ends the job and its grandchildren', async () => {
      const script = `sh -c 'sleep 600 & echo $! > pid; wait' & echo begun; sleep 600`;
      expect(await runOn(host, script, { timeoutMs: 1000 })).toMatchObject({ ending: 'timeout', stdout: 'begun\n' });
      expect(await isAlive('pid')).toBe(false);
    });

    test('an abort ends the job, and then the run rejects', async () => {
      const controller = new AbortController();
      const options = { signal: controller.signal, onOutput: () => controller.abort() };
      await expect(runOn(host, 'sleep 600 & echo $! > pid; echo begun; wait', options)).rejects.toBeDefined();
      expect(await isAlive('pid')).toBe(false);
    });

    test('a service outlives the worker, answers on its port, and is gone once stopped', async () => {
      const [port, ...others] = await host.freePorts(3);
      const url = `http://127.0.0.1:${port}`;
      expect(new Set([port, ...others]).size).toBe(3);
      expect([await host.isListening(port), await host.answersHttp(url)]).toEqual([false, false]);
      await sh('echo hello > index.html');
      await serve('web', fixture.httpServer ?? 'exec busybox httpd -f -p "$PORT"', { PORT: String(port) });
      await restartWorker();
      await eventually(() => host.isListening(port));
      expect([await host.answersHttp(`${url}/index.html`), await host.answersHttp(`${url}/no`)]).toEqual([true, false]);
      expect((await host.serviceState('web')).isRunning).toBe(true);
      await host.stop('web');
      expect([await host.isListening(port), (await host.serviceState('web')).isRunning]).toEqual([false, false]);
    });

    test('a service that fails gives its status, log and outputs, and can be started again', async () => {
      await serve('db', 'echo a=1 >> "$SONDE_OUTPUT"; echo out; echo err >&2; exit 3');
      await hasEnded('db');
      expect(await host.serviceState('db')).toMatchObject({ isRunning: false, exitStatus: 3 });
      expect(await host.serviceOutput('db')).toEqual({ log: 'out\nerr\n', outputs: 'a=1\n' });
      await serve('db', 'echo again; exec sleep 600');
      expect((await host.serviceState('db')).isRunning).toBe(true);
      await eventually(async () => (await host.serviceOutput('db')).log.endsWith('again\n'));
      expect((await host.serviceOutput('db')).outputs).toBe('');
    });

    test('a service that puts itself in the background runs for as long as its child', async () => {
      await serve('daemon', 'sleep 600 & echo $! > pid');
      await eventually(() => exists('pid'));
      expect((await host.serviceState('daemon')).isRunning).toBe(true);
      await sh('kill "$(cat pid)"');
      await hasEnded('daemon');
    });

    testUnrulyJobs(() => host);

    test('a restore gives back contents, modes, links and deletions, as often as asked', async () => {
      await sh(`mkdir -p 'a folder/deep' empty locked; echo one > 'a folder/deep/file'; echo same > size; echo x > gone
        echo '#!/bin/sh' > tool; chmod 750 tool; ln -s size link; ln -s nowhere dangling; echo h > .hidden; ln .hidden hard
        echo in > locked/file; chmod 555 locked; echo dash > ./-rf`);
      const before = await sh(DESCRIBE_FILES);
      expect(await host.hasSnapshot('step')).toBe(false);
      await host.snapshot('step');
      await restartWorker();
      expect([await host.hasSnapshot('step'), await host.hasSnapshot('other')]).toEqual([true, false]);
      for (let attempt = 0; attempt < 2; attempt++) {
        await sh(`echo SAME > size; rm -r gone empty link hard 'a folder/deep' ./-rf; chmod 600 tool; ln -s tool link
          echo h > hard; echo f > empty; mkdir gone .debris; echo d > .debris/half; chmod 500 .debris
          chmod 755 locked; echo more >> locked/file`);
        expect(await sh(DESCRIBE_FILES)).not.toBe(before);
        await host.restore('step');
        expect(await sh(DESCRIBE_FILES)).toBe(before);
      }
    });

    test('a later snapshot holds what changed since the one before', async () => {
      await sh('echo 1 > changed; echo 1 > kept; echo 1 > removed');
      await host.snapshot('first');
      await sh('echo 2 > changed; rm removed; echo 2 > added');
      await host.snapshot('second');
      await sh('rm ./*; echo 3 > removed');
      await host.restore('second');
      expect(await sh('grep . ./*')).toBe('./added:2\n./changed:2\n./kept:1\n');
    });

    test('a rollback gives back any layer, as often as asked, whatever came after it', async () => {
      await host.saveLayer(0);
      await sh(`mkdir locked; echo 1 > locked/file; chmod 555 locked; echo 1 > changed; ln changed hard; ln -s changed link
        echo 1 > same`);
      const first = await sh(DESCRIBE_FILES);
      await host.saveLayer(1);
      await sh('echo 2 >> changed; rm link; echo 2 > added');
      const second = await sh(DESCRIBE_FILES);
      await host.saveLayer(2);
      await restartWorker();
      for (const [layer, files] of [
        [2, second],
        [2, second],
        [1, first],
        [1, first],
      ] as const) {
        await host.snapshot('step');
        await sh('echo 3 > changed; rm -f added hard; chmod 700 locked; echo 3 >> locked/file; mkdir debris');
        await host.snapshot('next');
        await host.saveLayer(layer);
        await host.rollBack(layer, []);
        expect(await sh(DESCRIBE_FILES)).toBe(files);
        expect([await host.hasSnapshot('step'), await host.hasSnapshot('next')]).toEqual([false, false]);
      }
      await expect(host.rollBack(2, [])).rejects.toMatchObject({ name: 'HostLost' });
      await host.rollBack(0, []);
      expect(await sh('ls -A')).toBe('');
    });

    test('a rollback ends every process, and a job can then start again under its id', async () => {
      await host.saveLayer(0);
      await serve('db', 'echo $$ > pid; exec sleep 600');
      await eventually(() => exists('pid'));
      await sh('sleep 600 & echo $! > orphan', 'job');
      await sh('true', 'quiet');
      await eventually(async () => !(await host.hasProcesses('quiet')));
      expect([await host.hasProcesses('job'), await host.hasProcesses('never-ran')]).toEqual([true, false]);
      const pids = (await sh('cat pid orphan')).trim().split('\n');
      await host.rollBack(0, []);
      for (const pid of pids) {
        await sh(`echo ${pid} > pid`);
        expect(await isAlive('pid')).toBe(false);
      }
      expect((await host.serviceState('db')).isRunning).toBe(false);
      await serve('db', 'exec sleep 600');
      expect((await host.serviceState('db')).isRunning).toBe(true);
    });

    test('a restore writes nothing through the links that a script left', async () => {
      await sh('mkdir folder; echo inside > folder/data.txt; echo inside > file');
      await host.snapshot('step');
      await sh('rm -r folder file; ln -s "$SONDE_SOURCE" folder; ln -s "$SONDE_SOURCE/data.txt" file');
      await host.restore('step');
      expect(await sh('cat "$SONDE_SOURCE/data.txt" folder/data.txt file; ls folder')).toBe(
        'data\ninside\ninside\ndata.txt\n',
      );
    });

    test('a service is still during a snapshot, and goes on after it', async () => {
      await serve('writer', 'while :; do echo >> a; echo >> z; done');
      await eventually(() => exists('z'));
      await host.snapshot('step');
      const size = await sh('wc -c < a');
      await eventually(async () => (await sh('wc -c < a')) !== size);
      await host.stop('writer');
      await host.restore('step');
      expect(await sh('echo $(($(wc -c < a) - $(wc -c < z)))')).toMatch(/^[01]\n$/);
    });

    test('counters show the processor time and memory of a service', async () => {
      const read = async (name: string) => (await host.readCounters()).find((counter) => counter.name === name);
      const before = await read('cpu_cores');
      expect(before).toMatchObject({ resource: 'cpu', kind: 'total' });
      await serve('busy', 'while :; do :; done');
      await eventually(async () => Number((await read('cpu_cores'))?.value) > Number(before?.value) + 0.1);
      expect((await read('memory_mb'))?.value).toBeGreaterThan(0);
      for (const { value } of await host.readCounters()) expect(value).toBeGreaterThanOrEqual(0);
    });

    test('creating a host again finds the same one', async () => {
      await sh('echo kept > file');
      await restartWorker();
      host = await create();
      expect(await sh('cat file')).toBe('kept\n');
    });

    test('artifacts come back byte for byte, and only from inside the folder', () => checkArtifacts(host));

    test('a destroyed host is lost, and destroying it again, or one never made, does nothing', async () => {
      await serve('idle', 'exec sleep 600');
      await provider.destroy(request);
      await expect(provider.open(request)).rejects.toMatchObject({ name: 'HostLost' });
      await provider.destroy(request);
      await provider.destroy(requestFor(fixture.spec));
    });
  });
}
