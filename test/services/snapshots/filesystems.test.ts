import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Snapshots } from '../../../activities/hosts/local/snapshots/snapshots';
import { localHosts } from '../../hosts/local/fixture';
import { describeTree } from '../../snapshots/tree';
import { runOn } from '../../support/hosts';
import { project } from '../../support/sonde';
import { quickStudy } from '../../support/studies';

// These need root, to mount filesystems of their own.
const { scratch, create } = localHosts();

const sh = (script: string, cwd: string) =>
  execFileSync('sh', ['-euc', script], { cwd, encoding: 'utf8', stdio: 'pipe' });

/** Mounts a new image that `format` makes, and lends `action` a folder there with its snapshots. */
async function onImage(format: string, action: (root: string, snapshots: Snapshots) => Promise<void>) {
  sh(`rm -f image; mkdir -p mounted; truncate -s 200M image; ${format} image; mount -o loop image mounted`, scratch);
  try {
    const root = join(scratch, 'mounted/root');
    mkdirSync(root);
    await action(root, new Snapshots(join(scratch, 'mounted/store'), [root]));
  } finally {
    sh('umount mounted', scratch);
  }
}

function freeMegabytes(folder: string): number {
  sh('sync -f .', folder);
  const { bavail, bsize } = statfsSync(folder);
  return (bavail * bsize) / 2 ** 20;
}

test('on btrfs, a snapshot and a restore are clones that take no room', () =>
  onImage('mkfs.btrfs -q', async (root, snapshots) => {
    sh('head -c 30M /dev/urandom > large', root);
    const [before, free] = [describeTree(root), freeMegabytes(root)];
    await snapshots.take('step');
    sh('echo damage | dd of=large conv=notrunc; mv large ../moved', root);
    await snapshots.restore('step');
    expect(describeTree(root)).toEqual(before);
    expect(free - freeMegabytes(root)).toBeLessThan(5);
  }));

test('where timestamps are whole seconds, a rewrite within the second is undone', () =>
  onImage('mkfs.ext4 -q -I 128', async (root, snapshots) => {
    for (let round = 0; round < 5; round++) {
      writeFileSync(join(root, 'file'), 'good');
      await new Promise((resolve) => setTimeout(resolve, 50));
      await snapshots.take(`step-${round}`);
      writeFileSync(join(root, 'file'), 'evil');
      await snapshots.restore(`step-${round}`);
      expect(sh('cat file', root)).toBe('good');
    }
  }));

test('a snapshot that fills the disk is not kept, and gives its room back', () =>
  onImage('mkfs.ext4 -q', async (root, snapshots) => {
    await snapshots.take('earlier');
    sh('for name in a b c; do head -c 40M /dev/zero | tr "\\0" x > $name; done', root);
    const free = freeMegabytes(root);
    await expect(snapshots.take('step')).rejects.toThrow(/ENOSPC|no space/);
    expect([snapshots.has('earlier'), snapshots.has('step')]).toEqual([true, false]);
    expect(free - freeMegabytes(root)).toBeLessThan(1);
  }));

test('a sparse file far larger than the disk is snapshotted and restored', () =>
  onImage('mkfs.ext4 -q', async (root, snapshots) => {
    sh('echo head > sparse; truncate -s 400M sparse; echo middle >> sparse; truncate -s 500M sparse', root);
    const before = sh('cksum sparse', root);
    await snapshots.take('step');
    sh('rm sparse', root);
    await snapshots.restore('step');
    expect(sh('cksum sparse', root)).toBe(before);
  }));

test('neither a restore nor destroy goes into a folder that a script mounted', async () => {
  const { host, provider, request, work } = await create();
  const outside = join(scratch, 'outside');
  mkdirSync(outside);
  writeFileSync(join(outside, 'precious'), '');
  await runOn(host, 'mkdir data');
  await host.snapshot('step');
  await runOn(host, ['mount', '--bind', outside, 'data']);
  try {
    await expect(host.restore('step')).rejects.toThrow('is a mount point');
    await expect(provider.destroy(request)).rejects.toThrow('is a mount point');
    expect(readdirSync(outside)).toEqual(['precious']);
  } finally {
    sh('umount data', work);
  }
});

test('results that a full disk cannot hold are named with the way to export them, and leave nothing behind', async () => {
  const place = project({ 'study.json': JSON.stringify(quickStudy({ budget: 1 })) });
  sh('mkdir full; mount -t tmpfs -o size=64k tmpfs full', place.folder);
  try {
    const { status, stderr } = await place.sonde('run', 'study.json', '--out', 'full');
    expect(status).toBe(1);
    const [, id] = stderr.match(/could not be written in full \(ENOSPC.*"sonde export (\S+) --out FOLDER"/);
    expect(readdirSync(join(place.folder, 'full'))).toEqual([]);
    expect((await place.sonde('export', id, '--out', 'roomy')).status).toBe(0);
  } finally {
    sh('umount full', place.folder);
  }
});
