import { chmodSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createScriptProvider } from '../../../activities/hosts/script/provider';
import { describeHostContract } from '../../hosts/contract';
import { eventually } from '../../support/eventually';
import { temporaryFolder } from '../../support/folders';
import { NO_FILES, outputOf, requestFor } from '../../support/hosts';
import { isAlive } from '../../support/processes';
import { NEVER, newContext, specOf, tracked } from './support/worker';

const GIVE_ADDRESS = 'echo address=127.0.0.1 >> "$SONDE_OUTPUT"';

describeHostContract('A script host whose shell is bash, run by a user without privileges,', async () => {
  const context = await newContext();
  const folder = temporaryFolder();
  chmodSync(folder, 0o1777);
  const exec =
    'cd /; echo Welcome; PATH=/usr/bin:/bin exec setpriv --reuid=65534 --regid=65534 --clear-groups bash --norc --posix';
  const spec = specOf({ kind: 'script', create: GIVE_ADDRESS, exec, destroy: 'true', folder });
  return { spec, newProvider: () => createScriptProvider(context) };
});

describe('Script hosts', () => {
  let context;
  let worker;
  let world;

  const read = (name) => readFileSync(join(world, name), 'utf8');
  const requestWith = (fields, configuration = {}) => {
    const scripts = { create: GIVE_ADDRESS, exec: 'exec sh', destroy: 'echo destroyed >> "$WORLD/log"' };
    return requestFor(specOf({ kind: 'script', folder: world, ...scripts, ...fields }, configuration));
  };

  beforeEach(async () => {
    world = temporaryFolder();
    context = await newContext({ WORLD: world });
    worker = tracked(createScriptProvider(context, 500));
  });
  afterEach(async () => {
    await worker.end();
    expect(readdirSync(join(context.home, 'script-hosts'))).toEqual([]);
  });

  test("the scripts see the host's names and values, their own state, and what create wrote", async () => {
    const request = requestWith(
      {
        env: { SIZE: { from: 'size' } },
        create: `echo "$SIZE" > state; echo id=i-7 >> "$SONDE_OUTPUT"; ${GIVE_ADDRESS}`,
        exec: 'seen="$id $(cat state)" exec sh',
        destroy: 'echo "$id $(cat state) $SONDE_HOST $SONDE_STUDY $SONDE_EXPIRES" > "$WORLD/log"',
      },
      { size: '$(big); one' },
    );
    expect(await outputOf(await worker.create(request), 'echo "$seen"')).toBe('i-7 $(big); one\n');
    await worker.provider.destroy(request);
    const expires = new Date(request.expiresAtMs).toISOString();
    expect(read('log')).toBe(`i-7 $(big); one ${request.name} ${request.studyId} ${expires}\n`);
  });

  test.each([
    [
      'a create that keeps failing',
      { create: 'echo no such image >&2; exit 1' },
      /create script exited with status 1. no such image/,
    ],
    ['a create that gives no address', { create: 'true' }, /address=/],
    ['an exec that leads nowhere', { exec: 'echo denied >&2; exit 255' }, /status 255. denied/],
    ['a folder that does not exist', { folder: '/no/such/folder' }, /set folder:/],
  ])('%s is refused, and destroy still runs', async (_, fields, message) => {
    await worker.expectRefusal(requestWith(fields), message);
    expect(read('log')).toBe('destroyed\n');
  });

  test('exit status 75 from create is a passing failure, and a create that succeeded is not run again', async () => {
    const request = requestWith({
      create: `echo try >> "$WORLD/tries"; [ -e again ] || { touch again; exit 75; }; ${GIVE_ADDRESS}`,
    });
    await expect(worker.create(request)).rejects.toMatchObject({ name: 'Error' });
    await worker.create(request);
    await worker.create(request);
    expect(read('tries')).toBe('try\ntry\n');
  });

  test('a create that another worker left running is ended before destroy starts', async () => {
    const destroy = 'if kill -0 "$(cat "$WORLD/pid")"; then echo overlap; else echo alone; fi > "$WORLD/log"';
    const request = requestWith({ create: 'echo $$ > "$WORLD/pid"; exec sleep 600', destroy });
    const controller = new AbortController();
    const abandoned = worker.create(request, controller.signal).catch(() => undefined);
    await eventually(() => existsSync(join(world, 'pid')));
    await createScriptProvider(context).destroy(request);
    controller.abort();
    await abandoned;
    expect([isAlive(read('pid')), read('log')]).toEqual([false, 'alone\n']);
  });

  test("destroy can be tried again with its state, even after the worker's machine has restarted", async () => {
    const request = requestWith({
      create: `echo kept > state; ${GIVE_ADDRESS}`,
      destroy: 'cat "$WORLD/allowed" state > "$WORLD/log"',
    });
    await worker.provider.create(request, NO_FILES, NEVER);
    await expect(worker.provider.destroy(request)).rejects.toThrow(/destroy script exited with status 1/);
    const record = join(context.home, 'hosts', request.name, 'host.json');
    writeFileSync(record, JSON.stringify({ ...JSON.parse(readFileSync(record, 'utf8')), bootId: 'earlier' }));
    writeFileSync(join(world, 'allowed'), '');
    await worker.provider.destroy(request);
    expect(read('log')).toBe('kept\n');
  });
});
