import type { Host } from '../../activities/hosts/host';
import { eventually } from '../support/eventually';
import { outputOf, runOn } from '../support/hosts';

/** The part of the host contract about jobs that do unusual things. Its host has a file `windows.sh` with CRLF. */
export function testUnrulyJobs(hostOf: () => Host): void {
  const sh = (script: string, id?: string) => outputOf(hostOf(), script, id);
  const serve = (command: string, env = {}) => hostOf().startService({ id: 'db', command, env });
  const logAtEnd = async () => {
    await eventually(async () => !(await hostOf().serviceState('db')).isRunning);
    return (await hostOf().serviceOutput('db')).log;
  };

  test('writing to /dev/stdout and /dev/stderr by name loses nothing', async () => {
    const script = 'echo 1; echo 2 > /dev/stdout; echo 3 >&2; echo 4 > /dev/stderr';
    expect(await runOn(hostOf(), script)).toMatchObject({ stdout: '1\n2\n', stderr: '3\n4\n' });
    await serve(script);
    expect(await logAtEnd()).toBe('1\n2\n3\n4\n');
  });

  test('a value that no process can be given fails the job, saying why', async () => {
    const { exitStatus, stderr } = await runOn(hostOf(), 'true', { env: { value: 'x'.repeat(2e5) } });
    expect([exitStatus > 0, stderr]).toEqual([true, expect.stringContaining('too long')]);
    await serve('true', { value: 'a\0b' });
    expect(await logAtEnd()).toContain('NUL');
    expect(await hostOf().serviceState('db')).toMatchObject({ exitStatus: 126 });
  });

  test('a job may remove its metrics file or its working directory, or fill its outputs file', async () => {
    const script = 'rm "$SONDE_METRICS" "$SONDE_OUTPUT"; mkfifo "$SONDE_OUTPUT"; rmdir "$PWD"';
    expect(await runOn(hostOf(), script)).toMatchObject({ exitStatus: 0, outputs: '', metrics: '' });
    const flood = '{ head -c 4200000 /dev/zero; echo cut=1; echo whole=2; } >> "$SONDE_OUTPUT"';
    expect((await runOn(hostOf(), flood)).outputs.slice(-20)).toBe('whole=2\n');
  });

  test('a timeout ends a script that has stopped its whole group, and a very long one does not fire', async () => {
    expect((await runOn(hostOf(), 'kill -STOP 0', { timeoutMs: 200 })).ending).toBe('timeout');
    expect((await runOn(hostOf(), 'sleep 0.05', { timeoutMs: 2 ** 32 })).ending).toBe('exited');
  });

  test("a service's log keeps its end, and a few megabytes at most", async () => {
    await serve('echo "${SONDE_OUTPUT%/*}" > folder; head -c 12000000 /dev/zero; echo last words');
    const log = await logAtEnd();
    expect([log.length, log.slice(-11)]).toEqual([2 ** 16, 'last words\n']);
    expect(Number.parseInt(await sh('du -sk "$(cat folder)"'), 10)).toBeLessThan(7000);
  });

  test('a service that is stopped gets time to clean up, and its last words are kept', async () => {
    await serve('trap "echo bye; exit" TERM; echo up; while :; do sleep 0.05 & wait; done');
    await eventually(async () => (await hostOf().serviceOutput('db')).log === 'up\n');
    await hostOf().stop('db');
    expect(await logAtEnd()).toBe('up\nbye\n');
  });

  test('an orphan that has no environment, prints elsewhere and ignores SIGTERM is ended all the same', async () => {
    const orphan = `env -i /bin/sh -c 'trap "" TERM; echo $$ > pid; exec /bin/sleep 600' > /dev/null 2>&1 &`;
    await sh(`${orphan} until test -s pid; do sleep 0.05; done`, 'job');
    expect(await hostOf().hasProcesses('job')).toBe(true);
    await hostOf().stop('job');
    expect(await sh('grep -s "^State:.[^Z]" "/proc/$(cat pid)/status" || true')).toBe('');
  });

  test('a script file with Windows line ends is named as the cause of its failure, and of no other', async () => {
    const hint = /windows.sh has Windows \(CRLF\) line ends.*dos2unix/;
    expect((await runOn(hostOf(), '"$SONDE_SOURCE/windows.sh"')).stderr).toMatch(hint);
    expect((await runOn(hostOf(), 'no-such-program')).stderr).not.toMatch(hint);
    await serve('exec "$SONDE_SOURCE/windows.sh"');
    expect(await logAtEnd()).toMatch(hint);
  });
}
