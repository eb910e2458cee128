import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { Snapshots } from '../../activities/hosts/local/snapshots/snapshots';
import { temporaryFolder } from '../support/folders';
import { describeTree } from './tree';

const scratch = temporaryFolder();

/** Longer than a tick of the clock that stamps files. */
const settle = () => setTimeout(40);

function setUp(rootName = 'root') {
  const base = fs.mkdtempSync(join(scratch, 'x'));
  const [root, outside, store] = [rootName, 'outside', 'store'].map((name) => join(base, name));
  for (const folder of [root, outside]) fs.mkdirSync(folder, { recursive: true });
  const sh = (script: string) =>
    execFileSync('sh', ['-euc', script], { cwd: root, env: { ...process.env, outside }, encoding: 'utf8' });
  const copies = () => fs.readdirSync(join(store, 'copies'));
  return { base, root, outside, sh, copies, snapshots: new Snapshots(store, [root]) };
}

test('odd names, FIFOs, closed folders, special modes and old times come back', async () => {
  const { root, sh, snapshots } = setUp();
  sh(`echo a > 'new
line'; echo b > '*'; echo c > __proto__; echo d > é; mkfifo -m 640 'a fifo'; echo e > setuid; chmod 4755 setuid
    mkdir -p closed/inner sticky; echo f > closed/inner/secret; ln closed/inner/secret twin; chmod 0 twin closed
    chmod 1777 sticky; touch -t 196001010000 é; touch -t 200001010000 sticky`);
  if (process.platform === 'linux') sh(`n=$(printf 'x\\377'); mkdir "$n"; mkfifo "$n/$n"; ln -s "$n" "$n-link"`);
  const before = describeTree(root);
  await snapshots.take('step');
  expect(describeTree(root)).toEqual(before);
  sh('chmod 700 closed; rm -rf ./*');
  await snapshots.restore('step');
  expect(describeTree(root)).toEqual(before);
  expect(sh('chmod 700 closed twin; cat closed/inner/secret')).toBe('f\n');
});

test('a socket is kept while it is there, and one made since is removed', async () => {
  const { root, snapshots } = setUp();
  const listen = async (name: string) => {
    const server = createServer().listen(join(root, name));
    await once(server, 'listening');
    return server;
  };
  const servers = [await listen('kept'), await listen('gone')];
  await snapshots.take('step');
  fs.rmSync(join(root, 'gone'));
  servers.push(await listen('new'));
  await snapshots.restore('step');
  expect(fs.readdirSync(root)).toEqual(['kept']);
  for (const server of servers) server.close();
});

test('only what changed is copied, and copies that no snapshot needs are removed', async () => {
  const { sh, copies, snapshots } = setUp();
  sh('echo 1 > kept; echo 1 > changed; echo 1 > removed');
  await settle();
  await snapshots.take('first');
  const first = copies();
  sh('echo 2 > changed; rm removed');
  await snapshots.take('second');
  expect([copies().length, copies().filter((name) => first.includes(name)).length]).toEqual([2, 1]);
  expect([snapshots.has('first'), snapshots.has('second')]).toEqual([false, true]);
});

test('a restore leaves an unchanged file as it is', async () => {
  const { root, sh, snapshots } = setUp();
  sh('echo 1 > kept');
  await settle();
  await snapshots.take('step');
  const { ctimeMs } = fs.statSync(join(root, 'kept'));
  await snapshots.restore('step');
  expect(fs.statSync(join(root, 'kept')).ctimeMs).toBe(ctimeMs);
});

test('a rewrite that keeps the size and the modification time is noticed', async () => {
  const { sh, snapshots } = setUp();
  const write = (text: string) => sh(`echo ${text} > file; touch -t 200001010000 file`);
  write('1');
  await settle();
  await snapshots.take('first');
  write('2');
  await settle();
  await snapshots.take('second');
  write('3');
  await snapshots.restore('second');
  expect(sh('cat file')).toBe('2\n');
});

test('the stamp of a file written within the current tick, or mapped for writing, is not trusted', async () => {
  const { root, sh, copies, snapshots } = setUp();
  sh('echo 1 > file');
  const { ctimeMs, ino } = fs.statSync(join(root, 'file'));
  const clock = jest.spyOn(Date, 'now').mockReturnValue(ctimeMs + 1);
  await snapshots.take('in the tick').finally(() => clock.mockRestore());
  const seen = copies();
  await settle();
  await snapshots.take('mapped', new Set([ino]));
  seen.push(...copies());
  await snapshots.take('last');
  expect(new Set([...seen, ...copies()]).size).toBe(3);
});

test.each([
  ['a file linked to one outside', 'rm file; ln "$outside/file" file'],
  ['a file linked from outside and changed', 'echo changed > file; chmod 600 file; ln file "$outside/twin"'],
  ['a link in place of a file', 'rm file; ln -s "$outside/file" file'],
  ['a dangling link in place of a file', 'rm file; ln -s "$outside/new" file'],
  ['a link in place of a folder', 'rm -r folder; ln -s "$outside" folder'],
  ['a new link to a folder', 'ln -s "$outside" folder/new'],
  ['a link in place of the snapshotted path', 'root=$PWD; cd ..; rm -r "$root"; ln -s "$outside" "$root"'],
])('a restore writes nothing outside after %s', async (_, damage) => {
  const { root, outside, sh, snapshots } = setUp();
  sh('mkdir folder; echo in > folder/file; echo in > file; echo out > "$outside/file"; chmod 600 "$outside/file"');
  const before = describeTree(root);
  await snapshots.take('step');
  sh(damage);
  const outsideBefore = describeTree(outside);
  await snapshots.restore('step');
  expect([describeTree(root), describeTree(outside)]).toEqual([before, outsideBefore]);
});

test('a link in place of a folder above the snapshotted path stops the restore', async () => {
  const { base, outside, sh, snapshots } = setUp('parent/root');
  sh('echo in > file; mkdir "$outside/root"; echo out > "$outside/root/precious"');
  await snapshots.take('step');
  fs.rmSync(join(base, 'parent'), { recursive: true });
  fs.symlinkSync(outside, join(base, 'parent'));
  await expect(snapshots.restore('step')).rejects.toMatchObject({ name: 'HostLost' });
  expect(fs.readdirSync(join(outside, 'root'))).toEqual(['precious']);
});

test('a path that did not exist is removed again', async () => {
  const { root, snapshots } = setUp();
  fs.rmdirSync(root);
  await snapshots.take('step');
  fs.mkdirSync(join(root, 'installed'), { recursive: true });
  await snapshots.restore('step');
  expect(fs.existsSync(root)).toBe(false);
});

test('whatever was done between two snapshots and after them, a restore gives the second', async () => {
  const actions: Record<string, (one: string, other: string) => void> = {
    write: (one, other) => fs.writeFileSync(one, other, { flag: fs.constants.O_WRONLY | fs.constants.O_CREAT }),
    mkdir: (one) => fs.mkdirSync(one),
    remove: (one) => fs.rmSync(one, { recursive: true }),
    chmod: (one) => fs.chmodSync(one, 0o750),
    rename: fs.renameSync,
    link: fs.linkSync,
    symlink: (one) => fs.symlinkSync('b', one),
  };
  const name = fc.constantFrom('a', 'b', 'c', 'a/a', 'a/b', 'b/a', 'a/a/a');
  const changes = fc.array(fc.tuple(fc.constantFrom(...Object.keys(actions)), name, name), {
    maxLength: 25,
    size: 'max',
  });
  const property = fc.asyncProperty(changes, changes, changes, async (first, second, third) => {
    const { root, snapshots } = setUp();
    const apply = (list: typeof first) => {
      for (const [action, one, other] of list) {
        try {
          actions[action](join(root, one), join(root, other));
        } catch {
          // Many changes do not fit the tree as it is.
        }
      }
    };
    apply(first);
    await settle();
    await snapshots.take('first');
    apply(second);
    const wanted = describeTree(root);
    await snapshots.take('second');
    apply(third);
    await snapshots.restore('second');
    expect(describeTree(root)).toEqual(wanted);
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});
